// What the importers share.
#pragma once

#include <bench/report/json_read.hpp>
#include <bench/store/summary.hpp>

namespace bench::store::importing {

/// A 64-bit FNV-1a hash, in hexadecimal.
inline std::string fingerprint(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return detail::text("%016jx", std::uintmax_t{hash});
}

/// An id for a run that has none. It follows from the figures, so it outlasts renaming and reformatting the file.
inline std::string id_from(const std::vector<result>& results) {
  std::string figures;
  for (const result& r : results) {
    figures += identity_of(r.name, r.params) + " " + name_of(r.status) + " " + r.device.name;
    for (const double sample : r.samples_s) figures += " " + detail::exact_text(sample);
  }
  return fingerprint(figures);
}

inline run_info foreign_run(const char* program) {
  return {.id = "", .started = "", .host = "", .bench_version = "", .details = {{"program", program}}};
}

/// All of `text` as a finite number, in any locale.
template <class T>
std::optional<T> number_in(std::string_view text) {
  T number{};
  const auto [rest, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (problem != std::errc{} || rest != text.data() + text.size() || !is_finite(static_cast<double>(number))) return {};
  return number;
}

}  // namespace bench::store::importing
