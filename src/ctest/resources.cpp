#include "ctest/resources.h"

#include <limits>

#include "base/cmake_code.h"
#include "base/hash.h"
#include "base/json.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

constexpr int kLocksPerDevice = 4;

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

std::string resource_type(size_t group) {
  return group == 0 ? "gpus" : cat("gpus_", group + 1);
}

std::string resource_spec_script(const Machine& machine, const std::string& folder) {
  if (machine.groups.empty()) return "";
  const std::string spec = resource_spec(machine);
  // The name follows from the content, so that runs can share the folder.
  const std::string path = cat(folder, "/resources/", hash_text(spec) / 2, ".json");
  if (os::read_file_if_readable(path) != spec) os::write_file(path, spec);
  return cat("if(NOT CTEST_RESOURCE_SPEC_FILE)\n  set(CTEST_RESOURCE_SPEC_FILE ",
             cmake_argument(path), " PARENT_SCOPE)\nendif()\n");
}

void DeviceRequester::request(const Case& current, size_t group, double cost, Job& job,
                              Test& test) {
  const Demand demand = demand_of(current);
  if (demand.has_own_gpus) {
    job.adoption.value().has_own_gpus = true;
    return;
  }
  const Machine& machine = plan_.machine;
  // If the devices are only named or assumed, the user's own resource spec may have other ids. So
  // the launcher checks the ids only of probed devices, or to tell several kinds apart.
  const bool ids_count = machine.groups.size() > 1 || plan_.is_for_probed_devices();
  const DeviceGroup& devices = machine.groups[group];
  job.devices = {devices.device.vendor, demand.gpus, ids_count ? devices.ids : Strings()};
  int slots = job.devices->percent = demand.percent_of(devices);
  if (!allocates_gpus_) return lock(group, slots, cost, *job.devices, test);

  // CTest may put two resource groups on one device if they fit, which would leave the case a GPU
  // short. So each takes more than half of the slots.
  if (demand.gpus > 1) slots = std::max(slots, kSlots / 2 + 1);
  // The launcher looks for the devices in the first groups, so the user's own come after.
  Strings groups = current.options().listed("RESOURCE_GROUPS");
  groups.insert(groups.begin(), cat(demand.gpus, ",", resource_type(group), ":", slots));
  test.properties["RESOURCE_GROUPS"] = join(groups, ";");
}

// The case gets the run of locks, on each of the devices, that the cases before it have loaded
// least.
void DeviceRequester::lock(size_t group, int slots, double cost, DeviceRequest& request,
                           Test& test) {
  const Strings& ids = plan_.machine.groups[group].ids;
  const auto width = static_cast<size_t>((slots * kLocksPerDevice + kSlots - 1) / kSlots);
  const auto lock_name = [&](size_t device, size_t part) {
    return cat("gpu_sharding_", resource_type(group), "_", ids[device], "_", part);
  };
  std::vector<std::tuple<double, size_t, size_t>> choices;  // A load, a device, and its first lock.
  for (size_t device = 0; device < ids.size(); ++device) {
    std::tuple best(std::numeric_limits<double>::infinity(), device, size_t{0});
    for (size_t first = 0; first + width <= kLocksPerDevice; first += width) {
      double load = 0;
      for (size_t part = first; part < first + width; ++part)
        load = std::max(load, loads_[lock_name(device, part)]);
      best = std::min(best, {load, device, first});
    }
    choices.push_back(best);
  }
  std::sort(choices.begin(), choices.end());
  choices.resize(std::min(choices.size(), request.count));
  // Ascend takes only ascending lists.
  sort_by(choices, [](const auto& a, const auto& b) { return std::get<1>(a) < std::get<1>(b); });
  std::string& locks = test.properties["RESOURCE_LOCK"];
  for (const auto& [load, device, first] : choices) {
    request.given_ids.push_back(ids[device]);
    for (size_t part = first; part < first + width; ++part) {
      loads_[lock_name(device, part)] = load + cost;
      locks += (locks.empty() ? "" : ";") + lock_name(device, part);
    }
  }
}

}  // namespace gpu_sharding
