// Runs a grid on the host, in an order that is as unkind as a GPU may be: each wave goes as far as it can, up to a
// barrier, before the next takes a step. Of two accesses with no barrier between them, each then comes first in one
// of the two directions.
#pragma once

#include <deque>
#include <span>

#include "architecture.hpp"
#include "fiber.hpp"
#include "launch.hpp"
#include "machine.hpp"
#include "matrix_unit.hpp"

namespace kernels::host {

/// Of blocks, waves and lanes alike.
enum class direction { ascending, descending };

struct grid_run {
  thread_function function;
  void** arguments;
  bench::rtc::geometry geometry;
  direction order;
  std::function<unsigned long long()> clock;
};

class scheduler final : public machine {
 public:
  /// `shared` is every variable in shared memory. A block finds all their bits set, and those of its dynamic part.
  scheduler(const architecture& arch, std::vector<std::span<char>> shared)
      : wave_size_{arch.wave_size}, most_shared_bytes_{arch.shared_bytes}, shared_{std::move(shared)} {}

  void run(const grid_run& r) {
    const std::size_t blocks = volume(r.geometry.grid);
    count_ = volume(r.geometry.block);
    expect(blocks >= 1 && count_ >= 1 && count_ <= 1024, "no GPU launches %zu blocks of %zu threads", blocks, count_);
    const std::size_t dynamic_bytes = r.geometry.dynamic_shared_bytes;
    expect(dynamic_bytes <= most_shared_bytes_, "a block has at most %zu bytes of shared memory, not %zu",
           most_shared_bytes_, dynamic_bytes);
    const buffer<unsigned char> dynamic{std::max<std::size_t>(dynamic_bytes, 1)};
    if (dynamic_bytes == 0) __asan_poison_memory_region(dynamic.data(), 1);
    dynamic_shared = dynamic.data();
    while (threads_.size() < count_) threads_.emplace_back();
    run_ = &r;
    clock_reads_ = 0;
    grid_size = narrow(r.geometry.grid);
    block_size = narrow(r.geometry.block);
    for (std::size_t t = 0; t < count_; ++t) threads_[t].index = position(t, block_size);
    for (std::size_t i = 0; i < blocks; ++i) {
      block = position(in_turn(i, blocks), grid_size);
      run_block();
    }
  }

  void barrier() override { meet(nullptr, nullptr); }

  void meet(wave_operation operation, void* record) override {
    running_->operation = operation;
    running_->record = record;
    running_->stack.yield();
  }

  void multiply(matrix_call& own) override { meet(matrix_unit::execute, &own); }

  unsigned long long read_clock() override {
    if (!run_->clock || ++clock_reads_ > most_clock_reads) {
      stopped_ =
          run_->clock ? "the kernel reads the clock without end" : "the kernel reads a clock, and was given none";
      running_->stack.yield();
    }
    return run_->clock();
  }

 private:
  static constexpr std::size_t most_clock_reads = 1'000'000;

  struct thread_state {
    fiber stack;
    index3 index{};
    /// What it waits for. Null at a barrier, and when it has finished.
    wave_operation operation = nullptr;
    void* record = nullptr;
  };

  static std::size_t volume(const bench::rtc::extent& e) { return e.x * e.y * e.z; }
  static index3 narrow(const bench::rtc::extent& e) {
    return {static_cast<unsigned>(e.x), static_cast<unsigned>(e.y), static_cast<unsigned>(e.z)};
  }
  static index3 position(std::size_t i, const index3& size) {
    return narrow({i % size.x, i / size.x % size.y, i / size.x / size.y});
  }
  [[nodiscard]] std::size_t in_turn(std::size_t i, std::size_t count) const {
    return run_->order == direction::ascending ? i : count - 1 - i;
  }

  void run_block() {
    for (const std::span<char> variable : shared_) std::memset(variable.data(), 0xff, variable.size());
    std::memset(dynamic_shared, 0xff, run_->geometry.dynamic_shared_bytes);
    const std::function<void()> body = [this] { run_->function(*this, run_->arguments); };
    for (std::size_t t = 0; t < count_; ++t) threads_[t].stack.start(body);
    const std::size_t waves = bench::ceil_div(count_, wave_size_);
    for (std::size_t finished = 0; finished == 0;) {
      for (std::size_t w = 0; w < waves; ++w) run_wave(in_turn(w, waves) * wave_size_);
      for (std::size_t t = 0; t < count_; ++t) finished += threads_[t].stack.finished() ? 1U : 0U;
      expect(finished == 0 || finished == count_, "%zu of %zu threads wait at a barrier that the others never reach",
             count_ - finished, count_);
    }
  }

  /// Until each of its lanes has finished or is at a barrier.
  void run_wave(std::size_t first) {
    const std::size_t lanes = std::min(wave_size_, count_ - first);
    for (;;) {
      wave_operation operation = nullptr;
      for (std::size_t lane = 0; lane < lanes; ++lane)
        if (const wave_operation wanted = step(first + in_turn(lane, lanes))) operation = wanted;
      if (operation == nullptr) return;
      records_.clear();
      for (std::size_t t = first; t < first + lanes; ++t)
        if (threads_[t].operation == operation) records_.push_back(threads_[t].record);
      expect(records_.size() == wave_size_, "only %zu of %zu lanes take part in an operation of the whole wave",
             records_.size(), wave_size_);
      operation(records_.data(), static_cast<int>(wave_size_));
    }
  }

  wave_operation step(std::size_t t) {
    running_ = &threads_[t];
    thread = running_->index;
    running_->operation = nullptr;
    running_->stack.resume();
    if (stopped_ != nullptr) throw fault{std::exchange(stopped_, nullptr)};
    return running_->operation;
  }

  std::size_t wave_size_;
  std::size_t most_shared_bytes_;
  std::vector<std::span<char>> shared_;
  std::deque<thread_state> threads_;
  std::vector<void*> records_;
  const grid_run* run_ = nullptr;
  /// Threads in a block.
  std::size_t count_ = 0;
  thread_state* running_ = nullptr;
  std::size_t clock_reads_ = 0;
  /// Why the running thread must not go on. An exception cannot leave its stack.
  const char* stopped_ = nullptr;
};

}  // namespace kernels::host
