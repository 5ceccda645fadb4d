// The host's side of kernels/hopper.hip.
#pragma once

#include <set>

#include "arguments.hpp"
#include "program.hpp"

namespace dnn::builtin {

/// hopper.hip after the sources that it needs, with `wgmma` for this type and these widths.
bench::rtc::source hopper_source(dtype type, const std::set<int>& widths);

/// For `hopper::load_box` and `store_box`: up to four axes of a tensor, the contiguous one first. A box is `bytes` of
/// that, by `lines` along the second.
tensor_map map_of(const tensor& t, void* data, const std::vector<int>& axes, int lines = 64, int bytes = 128);

/// For `hopper::load_pixels`: the windows of a convolution's x. A box has so many `lines` of 64 channels.
bool has_map_of_windows(const convolution& op);
tensor_map map_of_windows(const convolution& op, void* x, int lines);

}  // namespace dnn::builtin
