// The gate's report for a terminal, for a pull request and for a script.
#pragma once

#include <bench/report/json.hpp>
#include <bench/report/markdown.hpp>
#include <bench/store/gate.hpp>

namespace bench::store {
namespace gating {

using detail::change_text;

inline std::string counts_text(const gate_report& r) {
  std::string counts;
  for (std::size_t i = 0; i < r.counts.size(); ++i)
    if (r.counts[i] > 0) detail::append(counts, ", ", detail::text("%zu %s", r.counts[i], verdict_names[i]));
  if (r.compared == 0) detail::append(counts, "; ", "no overlap: no case could be compared");
  if (r.left_out > 0) detail::append(counts, "; ", detail::text("follow-ups left out: %zu", r.left_out));
  return counts;
}

inline std::string headline(const gate_report& r) { return (r.passed ? "Passed: " : "FAILED: ") + counts_text(r); }

inline table table_of(const gate_report& r, std::size_t rows) {
  table t{std::min(rows, r.findings.size())};
  for (std::size_t row = 0; row < rows && row < r.findings.size(); ++row) {
    const finding& f = r.findings[row];
    t["verdict"].cells[row] = name_of(f.verdict);
    t["case"].cells[row] = f.identity;
    t["baseline"].cells[row] = f.baseline_s ? time_text(*f.baseline_s) : "";
    t["candidate"].cells[row] = f.candidate_s ? time_text(*f.candidate_s) : "";
    t["change"].cells[row] = f.change ? change_text(*f.change) : "";
    t["90% interval"].cells[row] = f.range ? change_text(f.range->low) + " to " + change_text(f.range->high) : "";
    t["runs"].cells[row] = detail::text("%zu, %zu", f.baseline_runs, f.candidate_runs);
    t["note"].cells[row] = f.note;
  }
  for (const char* heading : {"verdict", "case", "note"}) t[heading].right_aligned = false;
  return t;
}

inline std::string remarks(const gate_report& r, std::size_t rows) {
  std::string out;
  if (r.findings.size() > rows)
    out += detail::text("\nThese are the worst %zu of %zu cases.\n", rows, r.findings.size());
  if (r.without_noise > 0)
    out += detail::text(
        "\n%zu of the cases have one run a side, which does not show the noise between runs, so %g%% is assumed.\n"
        "Give either side a second run, or state the noise with --noise.\n",
        r.without_noise, 100 * assumed_noise);
  return out;
}

}  // namespace gating

/// Both show the worst `rows` cases, and count all.
inline std::string gate_text(const gate_report& r, std::size_t rows = 50) {
  return gating::table_of(r, rows).text() + gating::remarks(r, rows) + "\n" + gating::headline(r) + "\n";
}

inline std::string gate_markdown(const gate_report& r, std::size_t rows = 50) {
  return "### " + gating::headline(r) + "\n\n" + markdown_text(gating::table_of(r, rows)) + gating::remarks(r, rows);
}

/// Every case, one a line.
inline std::string gate_json(const gate_report& r) {
  std::string cases;
  for (const finding& f : r.findings)
    detail::append(cases, ",\n",
                   detail::dump({{"case", f.identity},
                                 {"verdict", name_of(f.verdict)},
                                 {"baseline_s", detail::or_null(f.baseline_s)},
                                 {"candidate_s", detail::or_null(f.candidate_s)},
                                 {"change", detail::or_null(f.change)},
                                 {"interval", detail::json_of(f.range)},
                                 {"baseline_runs", f.baseline_runs},
                                 {"candidate_runs", f.candidate_runs},
                                 {"note", detail::unless_unknown(f.note)}}));
  return detail::text("{\"passed\": %s, \"cases\": [\n", r.passed ? "true" : "false") + cases + "\n]}\n";
}

}  // namespace bench::store
