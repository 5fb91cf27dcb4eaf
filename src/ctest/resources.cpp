#include "ctest/resources.h"

#include "base/cmake_code.h"
#include "base/hash.h"
#include "base/json.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

constexpr int kSlots = 100;

/// Returns the resource type of a group of devices. The first is `gpus`, as in rapids-cmake, so
/// that specs written for that work here.
std::string resource_type(size_t group) {
  return group == 0 ? "gpus" : cat("gpus_", group + 1);
}

std::string resource_spec(const Machine& machine) {
  Json::Object types;
  for (const DeviceGroup& group : machine.groups) {
    Json::Array devices;
    for (const std::string& id : group.ids)
      devices.emplace_back(Json::Object{{"id", id}, {"slots", kSlots}});
    types.emplace_back(resource_type(types.size()), devices);
  }
  const Json version = Json::Object{{"major", 1}, {"minor", 0}};
  return Json(Json::Object{{"version", version}, {"local", Json::Array(1, types)}}).pretty();
}

}  // namespace

std::string resource_spec_script(const Machine& machine, const std::string& folder) {
  if (machine.groups.empty()) return "";
  const std::string spec = resource_spec(machine);
  // The name follows from the content, so that runs can share the folder.
  const std::string path = cat(folder, "/resources/", hash_text(spec) / 2, ".json");
  if (os::read_file_if_readable(path) != spec) os::write_file(path, spec);
  return cat("if(NOT CTEST_RESOURCE_SPEC_FILE)\n  set(CTEST_RESOURCE_SPEC_FILE ",
             cmake_argument(path), " PARENT_SCOPE)\nendif()\n");
}

std::string resource_groups(const Machine& machine, size_t group, const Demand& demand) {
  int slots = demand.percent_of(machine.groups[group]);
  // CTest may put two resource groups on one device if they fit, which would leave the case a GPU
  // short. So each takes more than half of the slots.
  if (demand.gpus > 1) slots = std::max(slots, kSlots / 2 + 1);
  return cat(demand.gpus, ",", resource_type(group), ":", slots);
}

}  // namespace gpu_sharding
