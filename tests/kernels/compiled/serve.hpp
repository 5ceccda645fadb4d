// The `main` of a process that compiles one request. A compiler that crashes then takes no test with it, and two
// versions of hipRTC, which cannot share a process, can be tested by one program.
#pragma once

#include "support/files.hpp"
#include "wire.hpp"

namespace kernels {

/// The arguments are the architecture, the request's file and the file for the binary.
inline int serve(bench::rtc::compiler& compiler, int argc, char** argv) {
  if (argc != 4) {
    std::fprintf(stderr, "usage: %s ARCHITECTURE REQUEST BINARY\n", argv[0]);
    return 2;
  }
  try {
    const auto request = wire::decode<bench::rtc::request>(test::contents_of(argv[2]));
    test::write_file(argv[3], wire::encode(compiler.compile(request, argv[1])));
    return 0;
  } catch (const bench::rtc::compile_error& e) {
    std::fputs(e.what(), stdout);
    return wire::refused;
  }
}

}  // namespace kernels
