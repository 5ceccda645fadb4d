// Launchers of known length that one method alone would time wrongly, with the trace and without it.
#include <fmt/core.h>

#include <bench/report/table.hpp>

#include "corpus_runs.hpp"
#include "figure.hpp"

namespace {

using bench::cuda::native;
using corpus::must;
using corpus::spin;

enum class may { only_be_right, include_the_host, be_refused, only_be_refused };

struct awkward {
  const char* name;
  double truth_s;
  /// What is also accepted without a trace. `only_be_refused` holds with one too.
  may excuse;
  std::function<bench::result(const bench::options&)> run;
};

struct tile_queue {
  bench::scratch<unsigned> counter;
  explicit tile_queue(bench::context& ctx) : counter{ctx, 1} {}
  void reset(bench::stream s) { must(cudaMemsetAsync(counter.data(), 0, 4, native(s))); }
  void operator()(bench::stream s) { corpus::take_tiles(native(s), counter.data()); }
};

bool is_right(const awkward& a, const bench::result& r, bool traced) {
  if (a.excuse == may::only_be_refused) return r.status == bench::status::wrong;
  if (!r.ok()) return !traced && a.excuse == may::be_refused && r.status == bench::status::wrong;
  const bool says_host = r.warns("gate_timeout") || r.warns("host_time") || r.warns("no_device_work");
  const double slack_s = r.method.mechanism == bench::mechanism::traced ? 1.5e-6 : says_host && !traced ? 40e-6 : 6e-6;
  return r.median_s() > 0.97 * a.truth_s && r.median_s() < 1.06 * a.truth_s + slack_s;
}

/// Where the work goes, and whether the launcher waits for it.
std::vector<awkward> streams(bench::device& gpu) {
  cudaStream_t side{};
  cudaEvent_t fork{};
  must(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
  must(cudaEventCreateWithFlags(&fork, cudaEventDisableTiming));
  const auto of = [&gpu](auto launch) {
    return [&gpu, launch](const bench::options& o) { return bench::run(gpu, "", launch, o); };
  };
  return {
      {"waits for its stream", 10e-6, may::include_the_host,
       of([](bench::stream s) { spin(native(s), 10e-6), must(cudaStreamSynchronize(native(s))); })},
      {"waits on the default stream", 300e-6, may::be_refused,
       of([](bench::stream) { spin(nullptr, 300e-6), must(cudaStreamSynchronize(nullptr)); })},
      {"both streams", 200e-6, may::be_refused,
       of([](bench::stream s) { spin(native(s), 200e-6), spin(nullptr, 150e-6); })},
      {"forks and does not join", 60e-6, may::be_refused, of([=](bench::stream s) {
         must(cudaEventRecord(fork, native(s)));
         must(cudaStreamWaitEvent(side, fork));
         spin(side, 60e-6);
         spin(native(s), 20e-6);
       })},
      {"no stream: default", 20e-6, may::only_be_right, of([] { spin(nullptr, 20e-6); })},
      {"no stream: the thread's", 20e-6, may::only_be_right, of([] { spin(cudaStreamPerThread, 20e-6); })},
      {"no stream: its own", 50e-6, may::include_the_host, of([=] { spin(side, 50e-6); })},
      {"no stream: waits", 50e-6, may::include_the_host,
       of([] { spin(nullptr, 50e-6), must(cudaDeviceSynchronize()); })},
      {"refused", 0, may::only_be_refused,
       of([](bench::stream s) { spin(native(s), 50e-6, 2048), cudaGetLastError(); })},
      {"a borrowed stream", 20e-6, may::only_be_right,
       [side](const bench::options& o) {
         static bench::cuda::device borrower{0, side};
         return bench::run(borrower, "", [=] { spin(side, 20e-6); }, o);
       }},
  };
}

/// What a batch or a graph changes.
std::vector<awkward> batches(bench::device& gpu) {
  const auto counter = corpus::array<unsigned>(1);
  must(cudaMemset(counter.get(), 0, 4));
  return {{"overlaps the launch before", 40e-6, may::only_be_right,
           [&gpu](const bench::options& o) {
             return bench::run(gpu, "", [](bench::stream s) { corpus::spin_early(native(s), 40e-6); }, o);
           }},
          {"uses up what reset() restores", 103e-6, may::only_be_right,
           [&gpu](const bench::options& o) { return bench::run<tile_queue>(gpu, {}, o); }},
          {"uses up an adopted inout", 103e-6, may::only_be_right,
           [&gpu, counter](const bench::options& o) {
             return bench::run(
                 gpu, "", bench::adopt(bench::as_inout(counter.get(), 1)),
                 [](unsigned* c) { corpus::take_tiles(nullptr, c); }, o);
           }},
          {"skips work in a capture", 140e-6, may::only_be_right, [&gpu](const bench::options& o) {
             const auto launch = [](bench::stream s) {
               cudaStreamCaptureStatus capture{};
               must(cudaStreamIsCapturing(native(s), &capture));
               if (capture == cudaStreamCaptureStatusNone) spin(native(s), 130e-6);
               spin(native(s), 10e-6);
             };
             return bench::run(gpu, "", launch, o);
           }}};
}

/// Without a trace or a graph, only the host's clock shows work on another stream, so one right verdict proves little.
double wrong_in_repeats(const std::vector<awkward>& all, int repeats) {
  double wrong = 0;
  for (const awkward& a : all) {
    for (int i = 0; i < repeats && a.excuse == may::be_refused; ++i) {
      const bench::result r = a.run({.repeat = 5,
                                     .timer = bench::timer::events,
                                     .cache = i % 2 == 0 ? bench::cache::warm : bench::cache::flush,
                                     .trace = false});
      if (is_right(a, r, false)) continue;
      fmt::print("{}, again: {}\n", a.name, corpus::how(r));
      ++wrong;
    }
  }
  return wrong;
}

/// A capture drops a batched copy, and CUPTI can crash after one. Returns its time by the default timer / its time by
/// events.
double batched_copy_over_events([[maybe_unused]] bench::device& gpu) {
#if CUDART_VERSION >= 13000
  std::size_t bytes = 256 * bench::Mi;
  const auto from = corpus::array<char>(bytes);
  const auto to = corpus::array<char>(bytes);
  const auto launch = [&](bench::stream s) {
    void* target = to.get();
    const void* source = from.get();
    std::size_t first = 0;
    cudaMemcpyAttributes order{};
    order.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    cudaMemcpyBatchAsync(&target, &source, &bytes, 1, &order, &first, 1, native(s));
    spin(native(s), 10e-6);
    cudaGetLastError();
  };
  const double events_s = bench::run(gpu, "", launch, {.timer = bench::timer::events, .trace = false}).median_s();
  return bench::run(gpu, "", launch).median_s() / events_s;
#else
  return NAN;
#endif
}

/// The time of a flushed read of data marked as persisting / the time for the same data unmarked.
double persisting_over_plain(bench::device& gpu) {
  constexpr std::size_t count = 6 * bench::Mi;
  const auto data = corpus::array<float>(count);
  const auto flushed = [&] {
    const auto launch = [&](bench::stream s) { corpus::read(native(s), data.get(), count, data.get()); };
    return bench::run(gpu, "", launch, {.cache = bench::cache::flush}).median_s();
  };
  const double plain_s = flushed();
  int most = 0;
  must(cudaDeviceGetAttribute(&most, cudaDevAttrMaxPersistingL2CacheSize, 0));
  must(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, static_cast<std::size_t>(most)));
  cudaStreamAttrValue window{};
  window.accessPolicyWindow = {data.get(), 4 * count, 1, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
  must(cudaStreamSetAttribute(native(gpu.stream()), cudaStreamAttributeAccessPolicyWindow, &window));
  return flushed() / plain_s;
}

}  // namespace

int main() try {
  bench::cuda::device gpu;
  std::vector<awkward> all = streams(gpu);
  for (awkward& a : batches(gpu)) all.push_back(std::move(a));
  bench::table t{all.size()};
  double wrong = 0;
  for (std::size_t row = 0; row < all.size(); ++row) {
    t["launcher, us"].cells[row] = all[row].name;
    t["truth"].cells[row] = corpus::microseconds(all[row].truth_s);
    for (const bool trace : {true, false}) {
      for (const auto& [name, o] : {std::pair{"gpu", bench::options{.trace = trace}},
                                    {"events", {.timer = bench::timer::events, .trace = trace}},
                                    {"flush", {.cache = bench::cache::flush, .trace = trace}}}) {
        const bench::result r = all[row].run(o);
        const bool right = is_right(all[row], r, trace);
        wrong += right ? 0 : 1;
        t[name + std::string{trace ? "" : ", no trace"}].cells[row] =
            (r.ok() ? corpus::microseconds(r.median_s()) : name_of(r.status)) + (right ? "" : "!");
        if (!right) fmt::print("{}, {}: {}\n", all[row].name, name, corpus::how(r));
      }
    }
  }
  fmt::print("{}\n{}", gpu.info().name, t.text());
  figure("wrong figures or verdicts", wrong, "= 0");
  figure("the same, in 100 more untraced measurements of each that leaves its stream", wrong_in_repeats(all, 100),
         "= 0");
  figure("a batched copy and a kernel, over their time by events", batched_copy_over_events(gpu), "1 +- 6%");
  figure("a flushed read of persisting data, over one of ordinary data", persisting_over_plain(gpu), ">= 0.95");
} catch (const std::exception& e) {
  return failure("measure-awkward", e);
}
