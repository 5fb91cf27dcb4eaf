#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpu_sharding::os {

/// A stretch of a file.
struct ByteRange {
  uint64_t begin;
  uint64_t end;
};

/// What the headers of an ELF file say.
struct ElfFacts {
  bool is_understood = false;  ///< Only 64-bit files in this machine's byte order are.
  bool is_dynamic = false;
  std::optional<std::string> loader = {};
  /// The parts that no running program reads, in order: symbol tables, debug information, the list
  /// of sections and the build's id. Two builds of one source may differ there and nowhere else.
  std::vector<ByteRange> symbols = {};
};

/// Returns nothing unless the file is in ELF.
std::optional<ElfFacts> read_elf(const std::string& path);

}  // namespace gpu_sharding::os
