#include "project/discovery.h"

#include "discover/tables.h"
#include "harness/listing_cache.h"
#include "launch/visibility.h"

namespace gpu_sharding {
namespace {

void limit_devices(Lister& lister, size_t count, const std::vector<Arch>& archs,
                   const Machine& machine) {
  for (const DeviceGroup& group : machine.groups) {
    const auto matches = [&](const Arch& arch) {
      return arch.matches(group.device, machine.exact_spelling);
    };
    if (count > group.ids.size() || (!archs.empty() && !has_any(archs, matches))) continue;
    Job job;
    job.processes = {lister.process};
    job.visibility =
        visibility_of(group.device.vendor,
                      {group.ids.begin(), group.ids.begin() + static_cast<std::ptrdiff_t>(count)});
    lister.process = job.process_of(0);
    return;
  }
}

}  // namespace

Discovery discover_files() {
  return {read_table_file};
}

Discovery discover_everything(const std::string& folder, double timeout, const Machine& machine) {
  return {read_table_file,
          [=](const Lister& lister, const Strings& names) {
            return read_printed_rows(lister, names, timeout);
          },
          [=](const Harness& harness, const Lister& lister) {
            return cached_listing(harness, lister, folder, timeout);
          },
          [=](Lister& lister, size_t count, const std::vector<Arch>& archs) {
            limit_devices(lister, count, archs, machine);
          }};
}

}  // namespace gpu_sharding
