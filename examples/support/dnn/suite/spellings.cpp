#include "spellings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bench/report/detail/terminal.hpp>
#include <filesystem>

namespace dnn {
namespace {

/// A flag of another tool that sets nothing here.
struct foreign_flag {
  /// Without their dashes, and with spaces between.
  const char* names;
  /// Why it is not needed. Null if it selects one of aiter's own kernels.
  const char* note;
  /// The value with which it asks for nothing special.
  const char* neutral = nullptr;
};

constexpr foreign_flag foreign_flags[] = {
    {"fused_bwd persistent quantize_p gluon shuffle preshuffle backend", nullptr},
    {"impl", nullptr, "default"},
    {"quant", nullptr, "none"},
    {"inplace", "the result goes to other memory, so that it can be checked", "false"},
    {"test test_mode", "every row is checked against a reference"},
    {"cudagraph", "the host's time to launch is never in a figure of the default timer"},
    {"return_all run_latency_memory", "every row has its time, FLOP/s and bytes/s"},
    {"pipeline", "it names one of Composable Kernel's pipelines; --tile and --stages set that of builtin"},
};

bool is_flag(const std::string& word) { return word.size() > 1 && word[0] == '-' && (std::isdigit(word[1]) == 0); }

const foreign_flag* foreign_flag_named(const std::string& flag) {
  const std::string name = flag.substr(std::min(flag.find_first_not_of('-'), flag.size()));
  for (const foreign_flag& f : foreign_flags)
    if (const std::vector<std::string> names = bench::app::split(f.names, ' '); std::ranges::count(names, name) != 0)
      return &f;
  return nullptr;
}

void answer(const foreign_flag& f, const std::string& name, const std::string& value) {
  if (f.neutral != nullptr && bench::detail::lower_case(value) == f.neutral) return;
  if (f.note != nullptr) return tell(fmt::format("{} is ignored: {}", name, f.note));
  throw bench::usage_error{fmt::format(
      "{} selects one of aiter's own implementations, which this program does not have. To time that one, run aiter's "
      "script as python -m bench_gpu SCRIPT FLAGS",
      name)};
}

std::string csv_path(const std::filesystem::path& given, const aiter_suite& own) {
  std::error_code ignored;
  if (own.saves_in_folder && given != "-" && bench::detail::lower_case(given.extension()) != ".csv" &&
      !std::filesystem::exists(given, ignored)) {
    std::error_code failure;
    std::filesystem::create_directories(given, failure);
    if (failure)
      throw bench::usage_error{fmt::format("-o: cannot make the folder {}: {}", given.string(), failure.message())};
  }
  return std::filesystem::is_directory(given, ignored) ? given / own.csv_name : given;
}

}  // namespace

void tell(const std::string& note) {
  std::fputs(("note: " + bench::detail::terminal_text(note) + "\n").c_str(), stderr);
}

void respell(std::vector<std::string>& words, const aiter_suite& own) {
  std::vector<std::string> out;
  std::string shapes;
  std::string keys;
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::string word = words[i];
    const std::string name = is_flag(word) ? word.substr(0, word.find('=')) : "";
    const auto value_follows = [&] { return i + 1 < words.size() && !is_flag(words[i + 1]); };
    const auto value_or = [&](const std::string& otherwise) {
      return word != name ? word.substr(name.size() + 1) : value_follows() ? words[++i] : otherwise;
    };
    const auto is = [&name](const std::string& plain) { return name == "-" + plain || name == "--" + plain; };
    if (const foreign_flag* foreign = foreign_flag_named(name)) {
      answer(*foreign, name, value_or(""));
      continue;
    }
    if (is("shape")) {
      std::string numbers = value_or("");
      while (value_follows()) bench::detail::append(numbers, ",", words[++i]);
      if (numbers.empty()) throw bench::usage_error{"--shape needs its sizes"};
      bench::detail::append(shapes, ";", numbers);
      continue;
    }
    if (is("model-key")) {
      bench::detail::append(keys, ",", value_or("nothing"));
      continue;
    }
    if (const auto known = own.spellings.find(name); known != own.spellings.end())
      word.replace(0, name.size(), known->second);
    else if (name == "--print-vgpr")
      word = "--print_vgpr";
    else if (name == "--model_configs")
      word.replace(0, name.size(), "--model-configs");
    else if (is("metric"))
      word = "--metric=" + value_or("throughput");
    else if (name == "-o")
      word = "--csv=" + csv_path(value_or(own.csv_name), own);
    else if (!name.empty() && name[1] != '-' && name != "-h")
      word.insert(0, "-");
    out.push_back(word);
  }
  if (!shapes.empty()) out.push_back("--shape=" + shapes);
  if (!keys.empty()) out.push_back("--model-key=" + keys);
  words = out;
}

}  // namespace dnn
