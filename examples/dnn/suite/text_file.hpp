// Text files as people save them.
#pragma once

#include <string>
#include <vector>

namespace dnn {

/// As UTF-8, without a byte-order mark; UTF-16 is converted if it has one. Throws a `usage_error` that names the file
/// if it cannot be read, or is larger than `most_bytes`.
std::string read_text_file(const std::string& path, std::size_t most_bytes = 16 << 20);

/// The cells of each line of a CSV text, trimmed.
std::vector<std::vector<std::string>> csv_rows(const std::string& text, char separator);

std::string lower_case(std::string text);

}  // namespace dnn
