# Run as a script by bench_embed_kernels(): writes the bytes of `input` to the header `output`.
get_filename_component(name "${input}" NAME)
string(MAKE_C_IDENTIFIER "${name}" name)
file(READ "${input}" hex HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
file(WRITE "${output}" "// Generated from ${shown}.
#pragma once
#include <bench/rtc/compiler.hpp>
namespace bench::embedded {
inline rtc::source ${name}() { return {R\"name(${shown})name\", \"${bytes}\"}; }
}
")
