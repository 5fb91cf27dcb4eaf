#include "os/elf.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstddef>

#include "os/descriptor.h"

namespace gpu_sharding::os {
namespace {

class ElfReader {
 public:
  explicit ElfReader(const std::string& path)
      : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {}

  std::optional<ElfFacts> read() {
    if (!read_at(0, header_) || !starts_with(text_at(0), ELFMAG)) return std::nullopt;
    if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_version != EV_CURRENT) return facts_;
    facts_.is_understood = true;
    Elf64_Phdr segment{};
    for (size_t i = 0;
         i < header_.e_phnum && read_at(header_.e_phoff + i * sizeof segment, segment); ++i) {
      if (segment.p_type == PT_INTERP) facts_.loader = text_at(segment.p_offset);
      if (segment.p_type == PT_DYNAMIC) facts_.is_dynamic = true;
      loaded_end_ = std::max(loaded_end_, segment.p_offset + segment.p_filesz);
    }
    // A linker or a GPU's driver does read the symbols of an object file or of device code.
    const bool is_for_host = has(std::array{EM_X86_64, EM_AARCH64, EM_PPC64}, header_.e_machine);
    if (is_for_host && header_.e_type != ET_REL) find_symbols();
    return facts_;
  }

 private:
  template <class Record>
  bool read_at(uint64_t offset, Record& record) const {
    return pread(file_.get(), &record, sizeof record, static_cast<off_t>(offset)) == sizeof record;
  }

  std::string text_at(uint64_t offset) const {
    std::array<char, 4096> text{};
    return pread(file_.get(), text.data(), text.size() - 1, static_cast<off_t>(offset)) > 0
               ? text.data()
               : "";
  }

  void find_symbols() {
    Elf64_Shdr section{};
    const auto place_of = [&](size_t number) { return header_.e_shoff + number * sizeof section; };
    if (header_.e_shoff < loaded_end_ || !read_at(place_of(header_.e_shstrndx), section)) return;
    const uint64_t names = section.sh_offset;
    std::vector<ByteRange> found = {{offsetof(Elf64_Ehdr, e_shoff), offsetof(Elf64_Ehdr, e_flags)},
                                    {offsetof(Elf64_Ehdr, e_shnum), sizeof header_},
                                    {place_of(0), place_of(header_.e_shnum)}};
    for (size_t i = 0; i < header_.e_shnum && read_at(place_of(i), section); ++i) {
      const std::string name = text_at(names + section.sh_name);
      const bool describes = section.sh_type == SHT_SYMTAB || section.sh_type == SHT_STRTAB ||
                             starts_with(name, ".debug_") || name == ".gnu_debuglink";
      if ((describes && section.sh_offset >= loaded_end_) || name == ".note.gnu.build-id")
        found.push_back({section.sh_offset, section.sh_offset + section.sh_size});
    }
    sort_by(found, [](const ByteRange& a, const ByteRange& b) { return a.begin < b.begin; });
    // The padding between two of them varies with their sizes.
    constexpr uint64_t kAlignment = 8;
    std::vector<ByteRange>& joined = facts_.symbols;
    for (const ByteRange& range : found) {
      if (!joined.empty() && joined.back().begin >= loaded_end_ &&
          range.begin < joined.back().end + kAlignment) {
        joined.back().end = std::max(joined.back().end, range.end);
      } else {
        joined.push_back(range);
      }
    }
  }

  const Descriptor file_;
  Elf64_Ehdr header_{};
  uint64_t loaded_end_ = 0;
  ElfFacts facts_;
};

}  // namespace

std::optional<ElfFacts> read_elf(const std::string& path) {
  return ElfReader(path).read();
}

}  // namespace gpu_sharding::os
