// What --metric and --print_vgpr give.
#pragma once

#include "flags.hpp"

namespace dnn {

/// A conclusion with a row for each shape and a column for each engine, in aiter's units.
std::function<std::string(const std::vector<bench::result>&)> metric_table(const std::string& metric);

/// A typical GPU of an architecture such as "gfx942" or "sm_90", for planning kernels without one.
bench::device_info device_like(const std::string& arch);

/// How many waves of a kernel a SIMD can hold, by its registers and its shared memory. 0 if that is not known.
double waves_per_simd(const bench::device_info& device, int registers, std::size_t shared_bytes, std::size_t threads);

void print_resources(const bench::app::suite& suite, const aiter_suite& own, bench::app::field_settings given,
                     const std::string& device);

}  // namespace dnn
