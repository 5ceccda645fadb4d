// The engine and the tables, compiled once for the targets given to bench_precompile().
#define BENCH_PRECOMPILING
#include <bench/bench.hpp>
