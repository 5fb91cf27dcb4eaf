#include "probe/cache.h"

#include "base/error.h"
#include "base/hash.h"
#include "device/profile.h"
#include "os/environment.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

std::string cache_file(const std::string& folder) {
  return cat(folder, "/probes/", os::host_name(), ".json");
}

std::optional<std::string> cache_key() {
  const auto identity = os::machine_identity();
  if (!identity) return std::nullopt;
  return cat(hash_text(*identity, os::environment_hash()));
}

}  // namespace

std::optional<Profile> cached_profile(const std::string& folder) {
  try {
    const Json cached = Json::parse(os::read_file(cache_file(folder)));
    if (cached.at("key").string() == cache_key()) return profile_from_json(cached.at("profile"));
  } catch (const Error&) {
    return std::nullopt;
  }
  return std::nullopt;
}

void cache_profile(const std::string& folder, const Profile& profile) {
  // A compute mode may be set for a moment only.
  const auto is_shared = [](const Device& d) { return d.compute_mode == ComputeMode::Shared; };
  const bool worth_keeping =
      !profile.devices.empty() && has_only(profile.devices, is_shared) &&
      !has_any(profile.problems, [](const Problem& p) { return p.is_fault(); });
  const Json cached = Json::Object{{"key", worth_keeping ? cache_key() : std::nullopt},
                                   {"profile", profile_to_json(profile)}};
  try {
    os::write_file(cache_file(folder), cached.pretty());
  } catch (const Error&) {
    // A tree that cannot be written is only slower.
  }
}

}  // namespace gpu_sharding
