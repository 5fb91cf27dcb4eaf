#include "launch/visibility.h"

#include "base/error.h"
#include "base/number.h"
#include "job/visibility.h"
#include "os/environment.h"

namespace gpu_sharding {
namespace {

/// Reads `CTEST_RESOURCE_GROUP_<n>=gpus` and `CTEST_RESOURCE_GROUP_<n>_GPUS=id:0,slots:100`.
Strings allocated_ids(const DeviceRequest& request) {
  Strings ids;
  for (size_t group = 0; group < request.count; ++group) {
    const std::string variable = cat("CTEST_RESOURCE_GROUP_", group);
    const std::string type = os::variable(variable).value_or("");
    const std::string allocation = os::variable(cat(variable, "_", upper(type))).value_or("");
    std::string_view id = std::string_view(allocation).substr(0, allocation.find(','));
    if (!strip_prefix(id, "id:") || has(ids, id)) {
      throw Error(cat("CTest did not allocate ", count_of(request.count, "distinct GPU")),
                  "a resource spec of your own must give each GPU 100 slots");
    }
    if (!request.suitable_ids.empty() && !has(request.suitable_ids, id)) {
      throw Error(cat("CTest allocated GPU ", id, ", but the case was planned for ",
                      join(request.suitable_ids, " or ")),
                  "in a resource spec of your own, ids are positions among the visible devices, "
                  "from 0, and each kind of GPU has "
                  "its own type: gpus, gpus_2, ...");
    }
    ids.emplace_back(id);
  }
  return in_ascending_order(std::move(ids));
}

/// An empty list hides every device, which stays so when the plan assumes one.
bool hides_every_device(Vendor vendor) {
  const auto allowed = allowed_devices(vendor, os::variable);
  return allowed && allowed->empty();
}

}  // namespace

Strings in_ascending_order(Strings ids) {
  sort_by(ids, [](const std::string& a, const std::string& b) {
    return std::pair(a.size(), a) < std::pair(b.size(), b);
  });
  return ids;
}

Strings ids_for(const DeviceRequest& request) {
  return request.given_ids.empty() ? allocated_ids(request) : request.given_ids;
}

std::optional<Visibility> visibility_for(const DeviceRequest& request) {
  if (!request.given_ids.empty()) return visibility_of(request.vendor, request.given_ids);
  const auto group_count = os::variable("CTEST_RESOURCE_GROUP_COUNT");
  if (!group_count || hides_every_device(request.vendor)) return {};
  auto visibility = visibility_of(request.vendor, allocated_ids(request));
  const std::string type = os::variable("CTEST_RESOURCE_GROUP_0").value_or("");
  const std::string first = os::variable("CTEST_RESOURCE_GROUP_0_" + upper(type)).value_or("");
  if (visibility) visibility->allocation = {*group_count, type, first.substr(first.rfind(':') + 1)};
  return visibility;
}

std::optional<Visibility> visibility_of(Vendor vendor, const Strings& ids) {
  return visibility_under(vendor, ids, os::variable);
}

}  // namespace gpu_sharding
