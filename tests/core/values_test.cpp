// Units, records, reflection and sweeps.
#include <bench/core/options.hpp>
#include <bench/core/reflect.hpp>
#include <bench/core/sweep.hpp>

#include "support/catch.hpp"

using bench::Gi;
using bench::Mi;
using bench::sweep;
using test::says;

namespace {

enum class layout { row_major, column_major = 5 };

struct mixed {
  std::size_t n = 1024;
  int offset = -3;
  bool causal = true;
  float scale = 0.1F;
  std::string label = "gemm<half, 128>";
  layout order = layout::column_major;
};

struct shape {
  int m = 1;
  int n = 2;
  unsigned k = 3;
};

struct described {
  int hidden = 7;
  std::size_t bytes = 64;
  static auto fields() { return bench::field_list(bench::field(&described::bytes, "size", "how large", "B")); }
};

std::string listed(const sweep<shape>& points) {
  std::string out;
  for (const shape& p : points) out += bench::detail::text("(%d %d %u)", p.m, p.n, p.k);
  return out;
}

}  // namespace

TEST_CASE("sizes beyond 32 bits are exact, and beyond 64 are errors") {
  CHECK(bench::checked_product(3 * Gi, sizeof(double)) == 25'769'803'776);
  CHECK(bench::checked_product(838'926'336, 3) == 2'516'779'008);
  CHECK_THROWS_WITH(bench::checked_product(std::size_t{1} << 61, 8), says("overflow"));
  CHECK_THROWS_WITH(bench::round_up(SIZE_MAX, 256), says("overflow"));
  CHECK(bench::ceil_div(SIZE_MAX, 2U) == std::size_t{1} << 63);
  CHECK(bench::ceil_div(0, 7) == 0);
  CHECK_THROWS_AS(bench::ceil_div(1, 0), bench::usage_error);
}

TEST_CASE("quantities get a fitting unit") {
  CHECK(bench::time_text(12.345e-6) == "12.35 us");
  CHECK(bench::time_text(0.5e-9) == "0.500 ns");
  CHECK(bench::time_text(90) == "90.00 s");
  CHECK(bench::size_text(50 * Mi) == "50 MiB");
  CHECK(bench::size_text(1536) == "1.500 KiB");
  CHECK(bench::quantity_text(4.2e12, bench::bandwidth_unit(4.2e12)) == "4200 GB/s");
  CHECK(bench::quantity_text(27e12, bench::bandwidth_unit(27e12)) == "27.00 TB/s");
}

TEST_CASE("a plain struct gives its fields' names and values") {
  CHECK(to_text(bench::to_record(mixed{})) ==
        "n=1024 offset=-3 causal=true scale=0.1 label=gemm<half, 128> order=column_major");
  CHECK(bench::to_value(static_cast<layout>(3)) == bench::value{3});
  struct none {};
  CHECK(bench::to_record(none{}).empty());
  struct sixteen {
    int a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, last_1;
  };
  CHECK(bench::to_record(sixteen{}).at(15).name == "last_1");
}

TEST_CASE("fields() overrides reflection, and carries help and units") {
  const described point;
  CHECK(bench::to_record(point) == bench::record{{"size", 64}});
  std::string seen;
  bench::for_each_field(point, [&](const bench::field_info& f, const auto&) { (seen += f.help) += f.unit; });
  CHECK(seen == "how largeB");
}

TEST_CASE("a number has one form, whatever its C++ type") {
  CHECK(bench::value{5U} == bench::value{std::int8_t{5}});
  CHECK(bench::value{UINT64_MAX}.text() == "18446744073709551615");
  CHECK(bench::value{UINT64_MAX} != bench::value{-1});
  CHECK(bench::value{INT64_MIN}.text() == "-9223372036854775808");
  CHECK(bench::value{true} != bench::value{1});
}

TEST_CASE("a product varies its last axis fastest, and filters keep order") {
  const auto points = sweep<shape>{}.over(&shape::m, {10, 20}).over(&shape::k, {5, 6});
  CHECK(listed(points) == "(10 2 5)(10 2 6)(20 2 5)(20 2 6)");
  CHECK(listed(points.where([](const shape& p) { return p.k == 6; })) == "(10 2 6)(20 2 6)");
  CHECK(listed(sweep<shape>{{4, 5, 6}, {.n = 9}}.over(&shape::k, {0})) == "(4 5 0)(1 9 0)");
}

TEST_CASE("zipped axes advance together, and must be equally long") {
  using bench::axis;
  const auto six = bench::linear(1, 6);
  CHECK(sweep<shape>{}.zip(axis(&shape::m, six), axis(&shape::n, six), axis(&shape::k, six)).size() == 6);
  CHECK(listed(sweep<shape>{}.zip(axis(&shape::m, {7, 8}), axis(&shape::k, {70, 80}))) == "(7 2 70)(8 2 80)");
  CHECK_THROWS_WITH(sweep<shape>{}.zip(axis(&shape::m, six), axis(&shape::n, {1})), says("6 and 1"));
}

TEST_CASE("ranges include their end, and never wrap") {
  CHECK(bench::linear(2, 11, 3) == std::vector{2, 5, 8, 11});
  CHECK(bench::linear(0.0, 0.3, 0.1).size() == 4);
  CHECK(bench::linear(INT32_MAX - 1, INT32_MAX).size() == 2);
  CHECK(bench::linear(std::size_t{0}, std::size_t{199}, 100) == std::vector<std::size_t>{0, 100});
  CHECK(bench::geometric(1, 64, 4) == std::vector{1, 4, 16, 64});
  CHECK(bench::geometric(1, 5, 1.3) == std::vector{1, 2, 3, 4, 5});
  CHECK(bench::geometric(std::size_t{1}, SIZE_MAX).back() == std::size_t{1} << 63);
  CHECK(bench::geometric(Gi * Gi - 1, Gi * Gi - 1) == std::vector{Gi * Gi - 1});
}

TEST_CASE("a sweep that makes no sense is refused") {
  CHECK_THROWS_AS(bench::linear(1, 5, 0), bench::usage_error);
  CHECK_THROWS_AS(bench::linear(5, 1), bench::usage_error);
  CHECK_THROWS_AS(bench::geometric(0, 8), bench::usage_error);
  CHECK_THROWS_AS(bench::geometric(1, 8, 1), bench::usage_error);
  CHECK_THROWS_WITH(bench::linear(std::size_t{0}, SIZE_MAX), says("too large"));
  CHECK_THROWS_WITH(sweep<shape>{}.over(&shape::m, std::vector{4 * Gi}), says("4294967296 does not fit"));
  CHECK_THROWS_WITH(sweep<shape>{}.over(&shape::k, std::vector{-1}), says("does not fit"));
  CHECK_THROWS_WITH(sweep<shape>{}.over(&shape::m, std::vector{1.5}), says("does not fit"));
  CHECK_THROWS_WITH(sweep<shape>{}.over(&shape::m, std::vector<int>{}), says("no values"));
}

TEST_CASE("a bad option is named") {
  using bench::seconds;
  CHECK_THROWS_WITH(bench::validate({.repeat = 0}), says("repeat must be at least 1"));
  CHECK_THROWS_WITH(bench::validate({.warmup = -1}), says("warmup"));
  CHECK_THROWS_WITH(bench::validate({.copies = 4}), says("rotate"));
  CHECK_THROWS_WITH(bench::validate({.sustain = seconds{0}}), says("sustain"));
  CHECK_THROWS_WITH(bench::validate({.repeat = 5, .sustain = seconds{1}}), says("one of them"));
  CHECK_THROWS_WITH(bench::validate({.cache = bench::cache::flush, .batch = 4}), says("batch"));
  CHECK_THROWS_WITH(bench::init::uniform(1, 1), says("low < high"));
  CHECK_NOTHROW(bench::validate({.warmup = 0, .repeat = 1}));
}
