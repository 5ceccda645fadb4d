#include "text_file.hpp"

#include <iconv.h>

#include <bench/core/units.hpp>
#include <fstream>
#include <system_error>

#ifdef BENCH_USE_LIBCSV
#include <csv.h>
#endif

namespace dnn {
namespace {

using bench::detail::reject;

std::string from_utf16(std::string text, const std::string& path) {
  std::string out(2 * text.size(), '\0');
  char* from = text.data();
  char* to = out.data();
  std::size_t unread = text.size();
  std::size_t room = out.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread != 0) reject("%s starts as UTF-16, but is broken at byte %zu", path.c_str(), text.size() - unread);
  out.resize(out.size() - room);
  return out;
}

}  // namespace

std::string read_text_file(const std::string& path, std::size_t most_bytes) {
  std::ifstream file{path, std::ios::binary};
  std::string text;
  for (char piece[16384]; file && text.size() <= most_bytes;) {
    file.read(piece, sizeof piece);
    text.append(piece, static_cast<std::size_t>(file.gcount()));
  }
  if (text.size() > most_bytes)
    reject("%s is larger than the limit of %s", path.c_str(), bench::size_text(most_bytes).c_str());
  if (!file.eof()) reject("cannot read %s: %s", path.c_str(), std::generic_category().message(errno).c_str());
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) return from_utf16(std::move(text), path);
  return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

#ifdef BENCH_USE_LIBCSV
std::vector<std::vector<std::string>> csv_rows(const std::string& text, char separator) {
  using rows = std::vector<std::vector<std::string>>;
  const auto cell = [](void* bytes, std::size_t size, void* out) {
    std::string whole{static_cast<const char*>(bytes), size};
    whole.erase(whole.find_last_not_of(' ') + 1);
    static_cast<rows*>(out)->back().push_back(whole.erase(0, whole.find_first_not_of(' ')));
  };
  const auto line = [](int /*ending*/, void* out) { static_cast<rows*>(out)->emplace_back(); };
  std::string lines;
  for (std::size_t i = 0; i < text.size(); ++i)
    if (text[i] != '\r' || text[i + 1] != '\n') lines += text[i];
  rows out(1);
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  csv_set_space_func(&parser, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  csv_parse(&parser, lines.data(), lines.size(), cell, line, &out);
  csv_fini(&parser, cell, line, &out);
  csv_free(&parser);
  return out;
}
#else
std::vector<std::vector<std::string>> csv_rows(const std::string& /*text*/, char /*separator*/) {
  reject("this program was built without libcsv (libcsv-dev)");
}
#endif

std::string lower_case(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

}  // namespace dnn
