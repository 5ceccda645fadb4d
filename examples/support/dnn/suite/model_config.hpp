// A model's sizes from a Hugging Face config. Its class in transformers defines what each key means.
#pragma once

#include <bench/report/json.hpp>

#include "model.hpp"

namespace dnn {

/// Also for one model of aiter's file, which has no `model_type`. Throws a `usage_error` that names a bad key.
model model_in(const bench::json& fields, const std::string& name);

}  // namespace dnn
