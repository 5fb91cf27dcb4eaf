#include "os/loader.h"

#include "os/elf.h"
#include "os/files.h"

namespace gpu_sharding::os {

std::optional<Strings> shared_libraries(const Command& command) {
  constexpr double kPatience = 60;
  const std::string& program = command.arguments.front();
  const auto elf = read_elf(program);
  if (elf && !elf->is_understood) return std::nullopt;
  if (!elf || !elf->is_dynamic) return Strings();
  // A module names no loader, so the system's own is asked.
  const auto loader = elf->loader ? elf->loader : read_elf("/bin/sh").value_or(ElfFacts()).loader;
  if (!loader) return std::nullopt;
  const Captured listing = run_and_capture(
      {{*loader, "--list", program}, command.environment, command.directory}, kPatience);
  if (!exited_with(listing.ending, 0)) return std::nullopt;
  Strings libraries;
  for (const std::string& line : split(listing.output, '\n')) {
    // A line is `name => path (address)`, or only `path (address)`.
    const size_t arrow = line.find(" => ");
    const size_t begin = arrow == std::string::npos ? 0 : arrow + 4;
    const std::string path(trim(line.substr(begin, line.rfind(" (") - begin)));
    if (!contains(path, "/")) continue;
    const std::string file = absolute_path(path, command.directory);
    if (is_file(file)) libraries.push_back(file);
  }
  return libraries;
}

}  // namespace gpu_sharding::os
