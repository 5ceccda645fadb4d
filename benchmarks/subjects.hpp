// The kernels whose timing is studied. They are a C library, so that Python times the very same code.
#pragma once

#include <cstddef>

extern "C" {
void subject_empty(void* stream);
void subject_spin(void* stream, long long cycles);
/// `bytes` is a multiple of 4096. Of `to`, a read needs 16 bytes, and never writes them.
void subject_read(void* stream, const void* from, void* to, std::size_t bytes);
void subject_copy(void* stream, const void* from, void* to, std::size_t bytes);
}
