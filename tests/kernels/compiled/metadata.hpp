// What a binary says of its kernels, read without the code that bench itself uses for that.
#pragma once

#include <bench/rtc/compiler.hpp>

#include "../elf.hpp"
#include "listing.hpp"

namespace kernels {

struct metadata {
  bench::rtc::resources resources;
  int wave_size;
};

/// From the output of `llvm-readelf --notes`, in which a kernel is an item of a YAML list.
inline metadata amd_metadata(const std::string& notes, const std::string& symbol) {
  std::vector<std::map<std::string, std::string>> items;
  std::istringstream lines{notes};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("  - ."))
      items.emplace_back();
    else if (!line.starts_with("    ."))
      continue;
    const std::size_t colon = line.find(':');
    items.back()[line.substr(4, colon - 4)] = tidied(line.substr(colon + 1));
  }
  for (const std::map<std::string, std::string>& item : items) {
    if (item.at(".name") != symbol) continue;
    const auto number = [&](const char* key) { return std::stoi(item.at(key)); };
    return {{number(".vgpr_count"), number(".vgpr_spill_count") + number(".sgpr_spill_count"),
             number(".private_segment_fixed_size"), number(".group_segment_fixed_size")},
            number(".wavefront_size")};
  }
  throw std::runtime_error{"the notes do not describe " + symbol};
}

/// From the sections of a cubin, where bench reads the assembler's log. A cubin holds no count of spills.
inline metadata cubin_metadata(const std::string& cubin, const std::string& symbol) {
  // A record of .nv.info is a byte of format, a byte of attribute, and 16 bits: a value, or the size of what follows.
  constexpr char sized_format = 4;
  constexpr char frame_size = 0x11;
  constexpr char register_count = 0x2f;
  const elf file{cubin};
  const std::vector<elf::symbol> symbols = file.symbols();
  const std::string_view info = file.contents(".nv.info");
  metadata out{{}, 32};
  for (std::size_t at = 0; at < info.size(); at += 4) {
    if (info[at] != sized_format) continue;
    const char attribute = info[at + 1];
    if ((attribute == frame_size || attribute == register_count) &&
        symbols.at(elf::read<std::uint32_t>(info, at + 4)).name == symbol)
      (attribute == frame_size ? out.resources.scratch_bytes : out.resources.registers) = elf::read<int>(info, at + 8);
    at += elf::read<std::uint16_t>(info, at + 2);
  }
  // From sm_90 on, the section starts with a kibibyte that the system keeps for itself.
  const auto shared = static_cast<int>(file.section(".nv.shared." + symbol).sh_size);
  const bool reserves = file.section(".nv.shared.reserved.0").sh_type != SHT_NULL;
  out.resources.shared_bytes = shared != 0 && reserves ? shared - 1024 : shared;
  return out;
}

}  // namespace kernels
