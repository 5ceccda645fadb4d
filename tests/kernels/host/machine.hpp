// All that a kernel on the host sees of the scheduler. It includes no library: kernels are compiled with it.
#pragma once

#include "matrix_call.hpp"

namespace kernels::host {

struct index3 {
  unsigned x;
  unsigned y;
  unsigned z;
};

/// An instruction of a whole wave, such as a shuffle or a matrix multiplication. `lanes` points to each lane's own
/// record of operands and results.
using wave_operation = void (*)(void* const* lanes, int wave_size);

class machine {
 public:
  index3 thread{};
  index3 block{};
  index3 block_size{};
  index3 grid_size{};
  unsigned char* dynamic_shared = nullptr;

  /// Returns when every thread of the block has called it.
  virtual void barrier() = 0;
  /// Returns when every lane of the wave has called it with the same operation, and that has been done once.
  virtual void meet(wave_operation operation, void* record) = 0;
  /// A meeting of the wave for a matrix instruction.
  virtual void multiply(matrix_call& own) = 0;
  virtual unsigned long long read_clock() = 0;

 protected:
  ~machine() = default;
};

/// Runs one thread of a kernel.
using thread_function = void (*)(machine&, void** arguments);

}  // namespace kernels::host
