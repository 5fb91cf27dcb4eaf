#include "project/devices.h"

#include "device/profile.h"
#include "device/published.h"
#include "os/environment.h"
#include "os/files.h"
#include "probe/cache.h"
#include "probe/detect.h"
#include "project/tree.h"

namespace gpu_sharding {
namespace {

template <class Read>
auto in_setting(std::string_view name, const std::string& text, const Read& read) {
  try {
    return read();
  } catch (Error& error) {
    error.message = cat("GPU_SHARDING_", name, "=", text, ": ", error.message);
    throw;
  }
}

Profile probed_profile(const Settings& settings, Probing probing) {
  const auto folder = own_tree_folder();
  if (folder && probing == Probing::Cached) {
    if (auto cached = cached_profile(*folder)) return *cached;
  }
  Profile profile = detect_devices(probe_program(), settings.probe_timeout);
  if (folder) cache_profile(*folder, profile);
  return profile;
}

Profile named_profile(const std::string& text, const Manifest& manifest, const Datasheets& sheets) {
  Profile profile;
  if (const auto file = find_user_file(text, manifest)) {
    profile = profile_from_json(Json::parse(os::read_user_file(*file)));
  } else if (starts_with(text, "/") && !os::real_path(text).empty()) {
    profile =
        profile_from_json(Json::parse(os::read_user_file(text)));  // It is a pipe or a device.
  } else {
    try {
      profile.devices = named_devices(text, sheets);
    } catch (const Error&) {
      if (!ends_with(lower(text), ".json") && !contains(text, "/")) throw;
      throw Error("no such file", "save one with: gpu-sharding probe --json");
    }
  }
  // The ids of another machine mean nothing here.
  std::map<Vendor, size_t> counts;
  for (Device& device : profile.devices) device.id = cat(counts[device.vendor]++);
  return profile;
}

/// Gives the profile one problem for each prohibited device, in place of those it was saved with.
void report_prohibited_devices(Profile& profile) {
  std::vector<Problem>& problems = profile.problems;
  const auto is_saved = [](const Problem& problem) { return problem.cause == Cause::Prohibited; };
  erase_where(problems, is_saved);
  for (const Device& device : profile.devices) {
    if (device.compute_mode != ComputeMode::Prohibited) continue;
    problems.push_back({device.vendor, Cause::Prohibited,
                        cat("GPU ", device.id, " (", device.name.value_or(device.arch),
                            ") is in the prohibited compute mode, and gets no case")});
  }
}

}  // namespace

std::string probe_program() {
  return os::parent_path(os::own_executable()) + "/gpu-sharding-probe";
}

Datasheets gather_datasheets(const Settings& settings, const Manifest& manifest) {
  Datasheets sheets;
  if (const auto& path = settings.datasheets) {
    sheets = in_setting("DATASHEETS", *path, [&] {
      return parse_datasheets(os::read_user_file(find_user_file(*path, manifest).value_or(*path)));
    });
  }
  const auto own = static_cast<std::ptrdiff_t>(sheets.size());
  for (Datasheet& sheet : built_in_datasheets()) {
    const auto same = std::find_if(sheets.begin(), sheets.begin() + own, [&](const Datasheet& s) {
      return lower(s.name) == lower(sheet.name);
    });
    if (same == sheets.begin() + own) {
      sheets.push_back(std::move(sheet));
    } else {
      same->aliases.insert(same->aliases.end(), sheet.aliases.begin(), sheet.aliases.end());
    }
  }
  return sheets;
}

std::vector<Error> datasheet_warnings(const Datasheets& sheets) {
  std::vector<Error> warnings;
  for (const Datasheet& sheet : sheets) {
    for (const Error& warning : sheet.warnings)
      warnings.emplace_back("GPU_SHARDING_DATASHEETS: " + warning.message, warning.hint);
  }
  return warnings;
}

Profile gather_profile(const Settings& settings, const Manifest& manifest, Probing probing) {
  const Datasheets sheets = gather_datasheets(settings, manifest);
  const auto& named = settings.device;
  Profile profile =
      named ? in_setting("DEVICE", *named, [&] { return named_profile(*named, manifest, sheets); })
            : probed_profile(settings, probing);
  for (Device& device : profile.devices) add_rates(device, sheets);
  report_prohibited_devices(profile);
  profile.warnings = datasheet_warnings(sheets);
  return profile;
}

}  // namespace gpu_sharding
