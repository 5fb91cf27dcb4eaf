#include "os/environment.h"

#include <unistd.h>

#include <array>
#include <chrono>
#include <climits>
#include <cstdlib>
#include <ctime>

#include "base/hash.h"
#include "os/descriptor.h"
#include "os/files.h"

namespace gpu_sharding::os {

std::optional<std::string> variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr) return std::nullopt;
  return value;
}

Strings variable_names() {
  Strings names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    names.emplace_back(assignment.substr(0, assignment.find('=')));
  }
  return names;
}

uint64_t environment_hash() {
  Strings names = variable_names();
  std::sort(names.begin(), names.end());
  uint64_t hash = hash_text("");
  for (const std::string& name : names) {
    const bool harmless = starts_with(name, "GPU_SHARDING_") || starts_with(name, "CTEST_") ||
                          starts_with(name, "_") || has(Strings{"PWD", "OLDPWD", "SHLVL"}, name);
    if (!harmless) hash = hash_text(cat(name, "=", variable(name).value_or(""), "\n"), hash);
  }
  return hash;
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

double clock_seconds() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string unique_name() {
  return cat(static_cast<int64_t>(clock_seconds() * 1000), "-", host_name(), "-", getpid());
}

double monotonic_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::optional<int64_t> system_memory() {
  const int64_t pages = sysconf(_SC_PHYS_PAGES);
  return pages > 0 ? std::optional(pages * sysconf(_SC_PAGESIZE)) : std::nullopt;
}

std::optional<std::string> machine_identity() {
  const auto boot = read_file_if_readable("/proc/sys/kernel/random/boot_id");
  if (!boot) return std::nullopt;
  // The number of a mount namespace is reused, so the device files that it holds count too.
  Strings parts = entries_by_age("/dev");
  std::sort(parts.begin(), parts.end());
  parts.insert(parts.end(),
               {*boot, host_name(), cat(getuid()), link_text("/proc/self/ns/mnt").value_or(""),
                read_file_if_readable("/proc/self/cgroup").value_or("")});
  return join(parts, "\n");
}

std::string own_executable() {
  if (auto path = link_text("/proc/self/exe")) return *path;
  throw system_error("cannot read /proc/self/exe");
}

std::string format_time(double seconds) {
  const auto time = static_cast<std::time_t>(std::clamp(seconds, 0.0, 1e11));
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), "%Y-%m-%d %H:%M UTC", gmtime_r(&time, &parts))};
}

}  // namespace gpu_sharding::os
