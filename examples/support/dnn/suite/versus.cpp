#include "versus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace dnn {
namespace {

bench::record shape_of(const bench::result& r) {
  bench::record shape = r.params;
  std::erase_if(shape, [](const bench::entry& e) { return e.name == "engine"; });
  return shape;
}

std::string engine_of(const bench::result& r) { return bench::find(r.params, "engine")->text(); }

struct score {
  int wins = 0;
  int ties = 0;
  int losses = 0;
  /// The cases with too few samples for a verdict.
  int undecided = 0;
  /// The cases in which either engine has no time.
  int missing = 0;
  double sum_of_logs = 0;
  double least = HUGE_VAL;
  const bench::result* worst = nullptr;

  void add(const bench::result& r, const bench::result& peer) {
    const bench::value* ratio = bench::find(r.figures, "relative_speed");
    if (ratio == nullptr || !r.ok() || !peer.ok()) return void(++missing);
    const bench::value* verdict = bench::find(r.figures, "verdict");
    ++(verdict == nullptr ? undecided : verdict->text() == "tied" ? ties : verdict->text() == "faster" ? wins : losses);
    const double speed = ratio->real();
    sum_of_logs += std::log(speed);
    if (speed < least) worst = &r;
    least = std::min(least, speed);
  }

  [[nodiscard]] std::string text() const {
    const auto if_any = [](const char* what, int count) {
      return count != 0 ? fmt::format(", {} {}", what, count) : "";
    };
    return fmt::format("wins {}, ties {}, losses {}{}{}; geometric mean {:.3f}; worst {:.3f}, at {}", wins, ties,
                       losses, if_any("too few samples to tell", undecided), if_any("not compared", missing),
                       std::exp(sum_of_logs / (wins + ties + losses + undecided)), least,
                       bench::to_text(shape_of(*worst)));
  }
};

}  // namespace

std::string versus_summary(const std::vector<bench::result>& results) {
  std::map<std::pair<std::string, std::string>, score> scores;
  // The engines of a shape are neighbours, and each is compared with the first that is ok.
  for (auto first = results.begin(); first != results.end();) {
    const auto last =
        std::find_if(first, results.end(), [&](const auto& r) { return shape_of(r) != shape_of(*first); });
    const auto peer = std::find_if(first, last, [](const bench::result& r) { return r.ok(); });
    for (auto r = first + 1; r != last; ++r) {
      if (!first->ok()) scores[{engine_of(*first), engine_of(*r)}].add(*r, *first);
      if (r > peer) scores[{engine_of(*peer), engine_of(*r)}].add(*r, *peer);
    }
    first = last;
  }
  std::string out;
  bool is_untuned = false;
  for (const auto& [engines, s] : scores) {
    if (s.worst == nullptr) continue;
    out += fmt::format("Speed of {} over {}: {}\n", engines.second, engines.first, s.text());
    is_untuned = is_untuned || engines.first == "blaslt" || engines.second == "blaslt";
  }
  if (is_untuned)
    out +=
        "blaslt is the library's first choice, which is not always its fastest: blaslt:tuned times its candidates.\n";
  return out;
}

}  // namespace dnn
