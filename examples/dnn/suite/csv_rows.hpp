// Reading CSV.
#pragma once

#include <string>
#include <vector>

namespace dnn {

/// The cells of each line of a CSV text, trimmed.
std::vector<std::vector<std::string>> csv_rows(const std::string& text, char separator);

}  // namespace dnn
