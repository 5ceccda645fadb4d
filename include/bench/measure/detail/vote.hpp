// Decides by repeated looks whether a launcher shows a sign that a busy host can both fake and hide.
#pragma once

#include <bench/measure/device.hpp>
#include <functional>

namespace bench::detail {

/// A busy host fakes the sign in under half of the looks, and hides a real one in far fewer, so a look without the sign
/// counts double. It takes 16 looks to find the sign, or 3 that last a second, and more if they disagree.
///
/// Three looks dismiss it. If `launch_s` is long, one does: most delays are then too short to hide much, and each
/// launch of a heavy kernel uses up some of the time before the power limit.
inline bool shows_by_vote(device& d, double launch_s, const std::function<bool()>& look) {
  const int dismissed = launch_s < 400e-6 ? -6 : -2;
  const seconds enough = d.now() + seconds{1};
  int lead = 0;
  for (int looks = 0; looks < 3 || d.now() < enough; ++looks) {
    lead += look() ? 1 : -2;
    if (lead <= dismissed || lead >= 16) break;
  }
  return lead >= 3;
}

}  // namespace bench::detail
