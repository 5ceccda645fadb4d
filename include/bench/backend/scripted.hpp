// A pretend GPU for tests: a virtual clock, a log of calls, and faults that you plant. Nothing sleeps.
//
// Memory is the host's. A kernel calls `enqueue` with how long it takes and, if it likes, what it does. Work waits
// behind a closed gate and is recorded during a capture, as on a real device.
#pragma once

#include <bench/measure/device.hpp>
#include <cstring>

namespace bench::scripted {

/// Times are in seconds.
struct script {
  device_info info = {.backend = "scripted",
                      .name = "scripted device",
                      .arch = "scripted",
                      .compute_units = 4,
                      .wave_size = 32,
                      .clock_mhz = 1900,
                      .memory_bytes = Gi,
                      .l2_bytes = 64 * Ki,
                      .last_level_bytes = 64 * Ki,
                      .last_level_source = "device"};
  /// Host time for queuing a launch.
  double launch_s = 0;
  /// Device time added to each launch outside a graph, to each inside one, and to a pair of events.
  double plain_gap_s = 0;
  double graph_gap_s = 0;
  double events_s = 0;
  double empty_kernel_s = 0.5e-6;
  double flush_s = 50e-6;
  /// Host time for the first use of each helper, as when its code is loaded.
  double first_use_s = 0;
  /// Host time for the first wait for the whole device after any work.
  double first_wait_s = 0;
  /// Queuing more than this behind a closed gate blocks.
  std::size_t queue_limit = 1024;
  /// What a launch's length is multiplied by, given how long the device has been busy in all.
  std::function<double(double busy_s)> slowdown = {};
  /// What the events report, given the truth.
  std::function<double(double elapsed_s)> timer = {};
  std::function<sensor_reading(double now_s)> sensors = {};
  std::function<double(double now_s)> energy_j = {};
  std::optional<int> other_processes = {};
  /// Called with the name of each operation before it is done. Throw from it to plant a fault.
  std::function<void(std::string_view call)> before = {};
};

class device final : public bench::device {
 public:
  explicit device(script s = {}) : script_{std::move(s)} { describe() = script_.info; }

  /// All but `info` may be changed at any time.
  script& plan() { return script_; }
  /// The names of the operations so far, such as "allocate", "flush", "close_gate" and "launch".
  [[nodiscard]] const std::vector<std::string_view>& log() const { return log_; }
  [[nodiscard]] std::size_t allocated_bytes() const { return allocated_; }
  /// How long the stream has run work.
  [[nodiscard]] seconds busy() const { return seconds{busy_s_}; }

  /// A launch on the device's stream.
  void enqueue(seconds length, std::function<void()> effect = {}) {
    call("launch");
    host_s_ += script_.launch_s;
    submit({length.count() + (recording_ != nullptr ? script_.graph_gap_s : script_.plain_gap_s), std::move(effect)});
  }

  /// A launch on some other stream. It starts at once, even during a capture.
  void enqueue_elsewhere(seconds length, const std::function<void()>& effect = {}) {
    other_stream_s_ = std::fmax(other_stream_s_, host_s_) + length.count();
    if (effect) effect();
  }

  /// Time that the host spends.
  void sleep(seconds length) { host_s_ += length.count(); }

  [[nodiscard]] bool asynchronous() const override { return true; }
  /// Reading the clock takes a nanosecond, so that a loop which polls it ends.
  seconds now() override { return seconds{host_s_ += 1e-9}; }

  void* allocate(std::size_t bytes) override {
    call("allocate");
    forbid_in_capture();
    void* memory = bytes <= free_bytes() ? std::aligned_alloc(256, round_up(bytes, 256)) : nullptr;
    if (memory == nullptr)
      detail::fail(status::oom, "out of device memory: %s more is needed", size_text(bytes).c_str());
    blocks_.push_back({memory, bytes});
    allocated_ += bytes;
    return memory;
  }

  void release(void* memory) noexcept override {
    for (const block& b : blocks_) allocated_ -= b.memory == memory ? b.bytes : 0;
    std::erase_if(blocks_, [memory](const block& b) { return b.memory == memory; });
    std::free(memory);
  }

  std::size_t free_bytes() override { return info().memory_bytes - allocated_; }

  void upload(void* to, const void* from_host, std::size_t bytes) override { download(to, from_host, bytes); }
  void download(void* to_host, const void* from, std::size_t bytes) override {
    copy(to_host, from, bytes);
    wait();
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes != 0) helper("copy", 0, [=] { std::memcpy(to, from, bytes); });
  }
  void set_bytes(void* to, unsigned char byte, std::size_t bytes) override {
    if (bytes != 0) helper("set_bytes", 0, [=] { std::memset(to, byte, bytes); });
  }
  void fill(void* to, std::size_t elements, const portable::fill_plan& plan) override {
    helper("fill", 0, [=] { detail::fill_on_host(plan, to, 0, elements); });
  }
  portable::tally scan(const portable::scan_plan& plan) override {
    helper("scan", 0, {});
    wait();
    return detail::scan_on_host(plan, 0, plan.elements);
  }
  /// It always takes some time, or the device's warm-up would never end.
  void flush(const void* /*zeros*/, std::size_t /*bytes*/) override {
    helper("flush", std::fmax(script_.flush_s, 1e-6), {});
  }
  void spin(seconds length) override {
    helper(
        "spin",
        length.count() + script_.empty_kernel_s + (recording_ != nullptr ? script_.graph_gap_s : script_.plain_gap_s),
        {});
  }

  void record_start(unsigned slot) override {
    call("record_start");
    submit({0, [this, slot] { starts_[slot] = stream_s_; }});
    submit({script_.events_s, {}});
  }
  void record_stop(unsigned slot) override {
    call("record_stop");
    submit({0, [this, slot] { stops_[slot] = stream_s_; }});
  }
  seconds elapsed(unsigned slot) override {
    call("elapsed");
    host_s_ = std::fmax(host_s_, stops_[slot]);
    const double truth = stops_[slot] - starts_[slot];
    return seconds{script_.timer ? script_.timer(truth) : truth};
  }

  void close_gate(unsigned slot) override {
    helper("close_gate", 0, {});
    gate_slot_ = slot;
    expired_[slot] = false;
    gate_closed_ = true;
    gate_closed_s_ = std::fmax(host_s_, stream_s_);
  }
  void open_gate() noexcept override {
    if (gate_closed_ && host_s_ - gate_closed_s_ >= gate_timeout.count()) expired_[gate_slot_] = true;
    run_held_work();
  }
  bool gate_expired(unsigned slot) override { return expired_[slot]; }

  detail::owned<graph> capture(const std::function<void(bench::stream)>& launches, std::string& why_not) override {
    call("capture");
    auto* recorded = new recording{*this};
    detail::owned<graph> keeper{recorded};
    recording_ = &recorded->steps;
    try {
      launches({});
    } catch (const std::exception& e) {
      why_not = e.what();
      keeper = {};
    } catch (...) {
      recording_ = nullptr;
      throw;
    }
    recording_ = nullptr;
    return keeper;
  }

  void wait() override {
    call("wait");
    forbid_in_capture();
    block_on_gate();
    host_s_ = std::fmax(host_s_, stream_s_);
  }
  void wait_for_all() override {
    wait();
    host_s_ = std::fmax(host_s_, other_stream_s_);
    if (std::exchange(waited_for_s_, stream_s_) != stream_s_) host_s_ += script_.first_wait_s;
  }

  sensor_reading sensors() override { return script_.sensors ? script_.sensors(host_s_) : sensor_reading{}; }
  std::optional<double> energy_j() override {
    return script_.energy_j ? std::optional{script_.energy_j(host_s_)} : std::nullopt;
  }
  std::optional<int> other_processes() override { return script_.other_processes; }

 private:
  struct step {
    double length_s;
    std::function<void()> effect;
  };

  struct block {
    void* memory;
    std::size_t bytes;
  };

  struct recording final : graph {
    device& owner;
    std::vector<step> steps;

    explicit recording(device& d) : owner{d} {}
    void replay() override {
      owner.call("replay");
      owner.host_s_ += owner.script_.launch_s;
      owner.submit({0, [this] {
                      for (const step& s : steps) owner.execute(s);
                    }});
    }
    [[nodiscard]] bool empty() const override { return steps.empty(); }
  };

  void call(std::string_view name) {
    log_.push_back(name);
    if (script_.before) script_.before(name);
  }

  void helper(std::string_view name, double length_s, std::function<void()> effect) {
    call(name);
    if (!detail::contains(helpers_used_, name)) {
      detail::append(helpers_used_, " ", name);
      host_s_ += script_.first_use_s;
    }
    submit({length_s, std::move(effect)});
  }

  void forbid_in_capture() const {
    if (recording_ != nullptr) detail::fail(status::error, "the operation is not permitted during a capture");
  }

  void submit(step s) {
    if (recording_ != nullptr) return recording_->push_back(std::move(s));
    if (held_.size() >= script_.queue_limit) block_on_gate();
    if (gate_closed_) return held_.push_back(std::move(s));
    execute(s);
  }

  void execute(const step& s) {
    const double length_s = s.length_s * (script_.slowdown ? script_.slowdown(busy_s_) : 1);
    stream_s_ = std::fmax(stream_s_, host_s_) + length_s;
    busy_s_ += length_s;
    if (s.effect) s.effect();
  }

  /// The host waits for a stream that waits for the host, until the gate gives up.
  void block_on_gate() {
    if (!gate_closed_) return;
    host_s_ = std::fmax(host_s_, gate_closed_s_ + gate_timeout.count());
    expired_[gate_slot_] = true;
    run_held_work();
  }

  void run_held_work() {
    gate_closed_ = false;
    for (const step& s : std::exchange(held_, {})) execute(s);
  }

  script script_;
  std::vector<std::string_view> log_;
  std::string helpers_used_;
  std::vector<block> blocks_;
  std::size_t allocated_ = 0;
  std::vector<step> held_;
  std::vector<step>* recording_ = nullptr;
  double host_s_ = 0;
  double stream_s_ = 0;
  double other_stream_s_ = 0;
  double waited_for_s_ = 0;
  double busy_s_ = 0;
  double starts_[slots] = {};
  double stops_[slots] = {};
  bool expired_[slots] = {};
  bool gate_closed_ = false;
  unsigned gate_slot_ = 0;
  double gate_closed_s_ = 0;
};

}  // namespace bench::scripted
