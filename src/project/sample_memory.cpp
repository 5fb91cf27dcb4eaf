#include "project/sample_memory.h"

#include <cstring>

#include "os/environment.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

/// Returns the first line of a file with this content.
std::string seal_of(uint64_t key, std::string_view content) {
  static const std::string program = os::file_stamp(os::own_executable());
  return cat(program, " ", key, " ", hash_text(content), "\n");
}

}  // namespace

Memory memory_in(const std::string& folder) {
  constexpr int kDaysKept = 7;
  const std::string samples = folder + "/samples";
  const auto path_of = [samples](uint64_t key) { return cat(samples, "/", short_hash(key)); };
  Memory memory;
  memory.recall = [=](uint64_t key) -> std::optional<Memory::Words> {
    const std::string text = os::read_file_if_readable(path_of(key)).value_or("");
    const std::string_view content = std::string_view(text).substr(text.find('\n') + 1);
    if (!starts_with(text, seal_of(key, content))) return std::nullopt;
    Memory::Words words(content.size() / sizeof(uint32_t));
    if (!words.empty()) std::memcpy(words.data(), content.data(), words.size() * sizeof(uint32_t));
    return words;
  };
  memory.remember = [=, has_tidied = false](uint64_t key, const Memory::Words& words) mutable {
    std::string content(words.size() * sizeof(uint32_t), '\0');
    if (!words.empty()) std::memcpy(content.data(), words.data(), content.size());
    try {
      if (!std::exchange(has_tidied, true)) os::remove_old_files(samples, kDaysKept);
      os::write_file(path_of(key), seal_of(key, content) + content);
    } catch (const Error&) {
      // The tree may be read-only.
    }
  };
  return memory;
}

}  // namespace gpu_sharding
