// The built-in models, and those of a file.
#pragma once

#include "model.hpp"

namespace dnn {

std::vector<model> known_models();

/// From aiter's model_configs.json, or from a Hugging Face config.json, which is named after its folder or, in
/// Hugging Face's cache, its repository. `keys` is "KEY=VALUE,...", and overrides those of each model.
std::vector<model> read_models(const std::string& path, const std::string& keys = "");

/// `names` has commas between names, families and "all". Case does not matter, and _ is the same as -.
std::vector<model> choose_models(const std::vector<model>& among, const std::string& names);

}  // namespace dnn
