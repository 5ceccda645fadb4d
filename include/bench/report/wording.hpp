// The phrases that tables, Markdown and pages share. It needs only the standard library, so that nvcc can compile it.
#pragma once

#include <bench/core/result.hpp>
#include <bench/core/units.hpp>

namespace bench::detail {

/// Large multiples of 1024 as flags take them, such as 64Mi. Anything else is its plain text.
inline std::string cell_text(const value& v) {
  if (v.type() != value::kind::integer || v.integer() < 16384 || v.integer() % 1024 != 0) return v.text();
  constexpr const char* prefixes[] = {"Ki", "Mi", "Gi", "Ti"};
  std::intmax_t count = v.integer() / 1024;
  int prefix = 0;
  for (; prefix < 3 && count % 1024 == 0; ++prefix) count /= 1024;
  return text("%jd%s", count, prefixes[prefix]);
}

/// One of a kernel's own figures.
inline std::string figure_text(const value& v) {
  return v.type() == value::kind::real ? fixed_text(v.real(), decimals_for(std::fabs(v.real()))) : v.text();
}

/// 0.1 is "10.0%".
inline std::string percent_text(double fraction) { return fixed_text(100 * fraction, 1) + "%"; }

/// 0.1 is "+10.0%".
inline std::string change_text(double fraction) { return (fraction >= 0 ? "+" : "") + percent_text(fraction); }

inline std::string method_text(const method& m) {
  return text("timer %s, cache %s, init %s, %s", name_of(m.timer), name_of(m.cache), m.init.c_str(),
              m.sustain ? text("sustained for %s s", exact_text(m.sustain->count()).c_str()).c_str() : "burst");
}

/// Empty if the record lacks the name.
inline std::string text_in(const record& r, std::string_view name) {
  const value* found = find(r, name);
  return found == nullptr ? "" : found->text();
}

}  // namespace bench::detail
