#pragma once

#include "base/text.h"

namespace gpu_sharding::os {

/// Returns an environment variable's value, which may be empty, or nothing if it is not set.
std::optional<std::string> variable(const std::string& name);
Strings variable_names();

/// Returns a hash of the environment, without our own settings and the variables that shells and
/// CTest keep changing. All others count, because a driver or a program may read any of them.
uint64_t environment_hash();

std::string host_name();

/// Returns a name that no other process has had, and that sorts after those made earlier.
std::string unique_name();

double monotonic_seconds();
/// Returns the seconds since 1970.
double clock_seconds();
/// Returns text such as `2027-01-31 23:59 UTC` for such a time.
std::string format_time(double seconds);

/// Returns the host's physical memory in bytes, if the system tells it.
std::optional<int64_t> system_memory();

/// Returns text that differs between machines, boots, users, containers and control groups, because
/// each of those can see different devices. Returns nothing if the boot's id cannot be read.
std::optional<std::string> machine_identity();

/// Returns the absolute path of the running program.
std::string own_executable();

}  // namespace gpu_sharding::os
