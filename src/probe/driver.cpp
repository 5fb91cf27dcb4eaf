#include "probe/driver.h"

#include <array>

#include "os/environment.h"

namespace gpu_sharding {

Problem loading_problem(Vendor vendor, const os::Library& library, std::string_view what,
                        std::string_view file) {
  if (const auto& damage = library.damage())
    return {vendor, Cause::DriverError, cat("cannot load the ", what, ": ", *damage)};
  return {vendor, Cause::NoDriver, cat("no ", what, " (", file, " was not found)")};
}

Problem call_problem(Vendor vendor, const char* call, std::optional<int> status,
                     const std::vector<KnownStatus>& known, const std::string& otherwise) {
  if (!status) return {vendor, Cause::DriverError, cat("the driver has no function ", call)};
  Problem problem{vendor, Cause::DriverError, otherwise};
  for (const KnownStatus& entry : known) {
    if (entry.status == *status) problem = {vendor, entry.cause, entry.message};
  }
  for (const std::string& name : visibility_variables(vendor)) {
    const auto list = os::variable(name);
    if (list && problem.cause == Cause::NoDevice)
      problem.message += cat(" with ", name, "=", quote(*list));
  }
  problem.message += cat(" (", call, " returned ", *status, ")");
  return problem;
}

std::optional<std::string> text_from(const std::function<std::optional<int>(char*, int)>& read) {
  std::array<char, 257> buffer{};
  if (read(buffer.data(), buffer.size() - 1) != 0 || trim(buffer.data()).empty())
    return std::nullopt;
  return std::string(trim(buffer.data()));
}

}  // namespace gpu_sharding
