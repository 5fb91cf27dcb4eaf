#include "settings/timings.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/stored.h"

namespace gpu_sharding {

constexpr int64_t kTimingsVersion = 1;

std::string timings_to_text(const NamedTimings& timings) {
  Strings lines;
  for (const auto& [name, seconds] : timings)
    lines.push_back(Json(Json::Array{name, seconds}).dump());
  return cat("{\"version\": ", kTimingsVersion, ", \"seconds\": [\n", join(lines, ",\n"), "\n]}\n");
}

NamedTimings timings_from_text(std::string_view text) {
  const Json json = Json::parse(text);
  require_version(json, kTimingsVersion);
  NamedTimings timings;
  for (const Json& entry : json.at("seconds").array()) {
    const Json::Array& pair = entry.array();
    if (pair.size() != 2 || pair[1].number() < 0)
      throw Error(cat(entry.dump(), " is not a name and its seconds"));
    if (!timings.emplace(pair[0].string(), pair[1].number()).second)
      throw Error(cat(pair[0].dump(), " is there twice"), "keep one");
  }
  return timings;
}

Timings::Timings(const NamedTimings& timings) {
  std::vector<double> all;
  for (const auto& [name, seconds] : timings) {
    sorted_.emplace_back(hash_text(name), seconds);
    names_.push_back(name);
    all.push_back(seconds);
  }
  std::sort(sorted_.begin(), sorted_.end());
  if (!all.empty()) median_ = median_of(all);
}

Strings Timings::names_from(const std::string& start) const {
  const auto first = std::lower_bound(names_.begin(), names_.end(), start);
  return {first, std::find_if(first, names_.end(),
                              [&](const std::string& name) { return !starts_with(name, start); })};
}

std::optional<double> Timings::find(uint64_t name_hash) const {
  const auto found = std::lower_bound(sorted_.begin(), sorted_.end(), std::pair(name_hash, -1.0));
  return found != sorted_.end() && found->first == name_hash ? std::optional(found->second)
                                                             : std::nullopt;
}

uint64_t Timings::hash() const {
  uint64_t hash = 0;
  for (const auto& [name, seconds] : sorted_)
    hash = scramble(scramble(hash ^ name) ^ static_cast<uint64_t>(std::min(seconds, 1e9) * 1e6));
  return hash;
}

double median_of(std::vector<double> numbers) {
  std::sort(numbers.begin(), numbers.end());
  return numbers[numbers.size() / 2];
}

}  // namespace gpu_sharding
