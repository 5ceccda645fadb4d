#include "shapes.hpp"

#include <algorithm>

#include "dnn/suite/csv_rows.hpp"
#include "dnn/suite/flags.hpp"
#include "dnn/suite/sizes_file.hpp"

namespace gemm_suite {
namespace {

using bench::app::plan;
using bench::detail::reject;
using cells = std::vector<std::string>;

params shape(index b, index m, index n, index k, std::string layer = {}) {
  return {.layer = std::move(layer), .b = b, .m = m, .n = n, .k = k};
}

/// The columns of B, M, N and K. One that is missing is past the end of any row.
using columns = std::array<std::size_t, 4>;
constexpr std::size_t nowhere = SIZE_MAX;

std::optional<columns> header_in(const cells& row) {
  columns out{nowhere, nowhere, nowhere, nowhere};
  for (std::size_t i = 0; i < row.size(); ++i) {
    const std::string name = bench::detail::lower_case(row[i]);
    const std::size_t which = name == "batch" ? 0 : name.size() == 1 ? std::string_view{"bmnk"}.find(name[0]) : nowhere;
    if (which == nowhere) continue;
    if (out[which] != nowhere) reject("two columns are headed %s", row[i].c_str());
    out[which] = i;
  }
  return std::count(out.begin() + 1, out.end(), nowhere) == 0 ? std::optional{out} : std::nullopt;
}

/// A spreadsheet may write 4096 as 4096.00, 4096,00, 4,096 or 4 096. It may also mean it by 4.096, which is refused.
index size_in(std::string cell) {
  for (const std::string_view space : {" ", "\xc2\xa0", "\xe2\x80\xaf", "'"})
    for (std::size_t at = 0; (at = cell.find(space)) != std::string::npos;) cell.erase(at, space.size());
  for (std::size_t at = 0; (at = cell.find(',')) != std::string::npos;)
    cell.replace(at, 1, std::min(cell.find_first_not_of("0123456789", at + 1), cell.size()) == at + 4 ? "" : ".");
  if (cell.size() > 4 && cell.find('.') == cell.size() - 4 && cell.find('.') <= 3)
    reject("'%s' could have a decimal point or a thousands separator: save the numbers without either", cell.c_str());
  const auto size = bench::app::parse_as<index>(cell);
  dnn::require_size("a size", size);
  return size;
}

bool is_blank(const cells& row) {
  return std::all_of(row.begin(), row.end(), [](const std::string& cell) { return cell.empty(); }) ||
         row[0].starts_with("# ");
}

/// A spreadsheet's row of sums is no shape.
bool is_total(const cells& row) {
  const std::string label = bench::detail::lower_case(row[0]);
  return label == "total" || label == "totals" || label == "grand total";
}

/// Empty if the rows have neither a header nor the look of sizes, as when the separator is another.
std::vector<params> shapes_in(const std::vector<cells>& rows) {
  auto row = std::find_if(rows.begin(), rows.end(), [](const cells& r) { return header_in(r).has_value(); });
  std::optional<columns> where = row != rows.end() ? header_in(*row++) : std::nullopt;
  const bool has_header = where.has_value();
  std::vector<params> out;
  for (row = has_header ? row : rows.begin(); row != rows.end(); ++row) {
    if (is_blank(*row) || is_total(*row) || (has_header && header_in(*row) == where)) continue;
    cells own = *row;
    while (own.back().empty()) own.pop_back();
    const bool looks_like_sizes = (own.size() == 3 || own.size() == 4) && std::isdigit(own[0][0]) != 0;
    if (!where && !looks_like_sizes) return {};
    if (!where) where = own.size() == 4 ? columns{0, 1, 2, 3} : columns{nowhere, 0, 1, 2};
    try {
      if (!has_header && own.size() != (*where)[3] + 1)
        reject("it has %zu cells, and the first has %zu", own.size(), (*where)[3] + 1);
      index sizes[4] = {};
      for (std::size_t i = 0; i < 4; ++i) {
        const bool is_there = (*where)[i] < own.size() && !own[(*where)[i]].empty();
        if (!is_there && i != 0) reject("it has no %c", "BMNK"[i]);
        if (is_there) sizes[i] = size_in(own[(*where)[i]]);
      }
      out.push_back(shape(sizes[0], sizes[1], sizes[2], sizes[3]));
    } catch (const bench::usage_error& e) {
      reject("row %td: %s", row - rows.begin() + 1, e.what());
    }
  }
  return out;
}

std::vector<params> layers_of(const std::vector<dnn::model>& models, const plan& p) {
  const index degree = dnn::parallel_degree(p);
  const bool both = p.has("fc1") == p.has("fc2");
  const std::vector<index> tokens = dnn::model_tokens(p);
  std::vector<params> out;
  for (const dnn::model& model : models) {
    const index inner = model.need(&dnn::model::intermediate, "intermediate_size");
    for (const index m : both || p.has("fc1") ? tokens : std::vector<index>{})
      out.push_back(
          shape(0, m, bench::ceil_div((p.has("no-glu") ? 1 : 2) * inner, degree), model.hidden, model.name + " fc1"));
    for (const index m : both || p.has("fc2") ? tokens : std::vector<index>{})
      out.push_back(shape(0, m, model.hidden, bench::ceil_div(inner, degree), model.name + " fc2"));
  }
  return out;
}

}  // namespace

std::vector<params> read_shapes(const std::string& path) {
  const std::string text = dnn::sizes_text(path);
  try {
    for (const char separator : {';', '\t', ',', '|'})
      if (std::vector<params> found = shapes_in(dnn::csv_rows(text, separator)); !found.empty()) return found;
  } catch (const bench::usage_error& e) {
    reject("%s: %s", path.c_str(), e.what());
  }
  reject("%s has no shapes: it needs rows under the headings M, N and K, or rows of three or four numbers alone",
         path.c_str());
}

std::vector<params> shapes_of(const plan& p) {
  const std::vector<dnn::model> models = dnn::models_asked_for(p);
  for (const char* flag : {"fc1", "fc2", "no-glu"})
    if (p.has(flag) && models.empty()) reject("-%s chooses among a model's layers, and needs --model", flag);
  if (p.has("shapes") && !models.empty()) reject("--shapes and --model both give the sizes: use one of them");
  if (!models.empty() && (p.has("n") || p.has("k"))) reject("--model gives N and K, so -n and -k cannot go with it");
  if (!models.empty()) return layers_of(models, p);
  dnn::parallel_degree(p);

  std::vector<params> out;
  if (p.has("shapes")) out = bench::app::for_flag("shapes", [&] { return read_shapes(p.given.at("shapes")); });
  for (const dnn::extents& sizes : dnn::shapes_asked_for(p)) {
    if (sizes.size() != 3 && sizes.size() != 4) reject("--shape takes M N K or B M N K, not %zu numbers", sizes.size());
    if (sizes.size() == 4) dnn::require_size("B", sizes[0]);
    const auto last = sizes.end();
    out.push_back(shape(sizes.size() == 4 ? sizes[0] : 0, last[-3], last[-2], last[-1]));
  }
  if (!out.empty()) return out;
  if (p.quick) return {shape(0, 7, 200, 288), shape(0, 260, 328, 544)};
  for (const index m : {1, 32, 64, 128, 192, 256, 320, 512, 1024, 2048, 4096, 8192, 16384})
    out.push_back(shape(0, m, 1280, 8192));
  if (p.has("m") || p.has("n") || p.has("k")) return out;
  for (const index k : {4096, 4160}) out.push_back(shape(0, 4096, 4096, k));
  return out;
}

}  // namespace gemm_suite
