#include "settings/timings.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/stored.h"

namespace gpu_sharding {

namespace {

// The first kind has the members that a file without kinds has, so every release reads every file.
constexpr int64_t kTimingsVersion = 1;

std::string seconds_to_text(const NamedTimings& timings) {
  Strings lines;
  for (const auto& [name, seconds] : timings)
    lines.push_back(Json(Json::Array{name, seconds}).dump());
  return cat("[\n", join(lines, ",\n"), "\n]");
}

NamedTimings seconds_from_json(const Json& json) {
  NamedTimings timings;
  for (const Json& entry : json.array()) {
    const Json::Array& pair = entry.array();
    if (pair.size() != 2 || pair[1].number() < 0)
      throw Error(cat(entry.dump(), " is not a name and its seconds"));
    if (!timings.emplace(pair[0].string(), pair[1].number()).second)
      throw Error(cat(pair[0].dump(), " is there twice"), "keep one");
  }
  return timings;
}

}  // namespace

const KindTimings* find_kind(const TimingsByKind& timings, const Strings& devices) {
  const KindTimings* wider = nullptr;
  for (const KindTimings& own : timings) {
    if (own.kind == kind_of_machine(devices)) return &own;
    const auto is_among = [&](const std::string& one) { return has(split(own.kind, '+'), one); };
    if (wider == nullptr && !devices.empty() && has_only(devices, is_among)) wider = &own;
  }
  return wider;
}

std::string kind_of_machine(const Strings& devices) {
  return devices.empty() ? "no GPU" : join(devices, "+");
}

std::string timings_to_text(const TimingsByKind& timings) {
  const auto& [kind, seconds] = timings.front();
  Strings others;
  for (auto own = timings.begin() + 1; own != timings.end(); ++own)
    others.push_back(cat(Json(own->kind).dump(), ": ", seconds_to_text(own->seconds)));
  return cat("{\"version\": ", kTimingsVersion,
             kind.empty() ? "" : ", \"kind\": " + Json(kind).dump(),
             ", \"seconds\": ", seconds_to_text(seconds),
             others.empty() ? "" : cat(", \"other_kinds\": {", join(others, ", "), "}"), "}\n");
}

TimingsByKind timings_from_text(std::string_view text) {
  const Json json = Json::parse(text);
  require_version(json, kTimingsVersion);
  TimingsByKind timings = {
      {json.find_string("kind").value_or(""), seconds_from_json(json.at("seconds"))}};
  if (const Json* others = json.find("other_kinds")) {
    for (const auto& [kind, seconds] : others->object()) {
      if (kind == timings[0].kind) throw Error(cat(quote(kind), " is there twice"), "keep one");
      timings.push_back({kind, seconds_from_json(seconds)});
    }
  }
  return timings;
}

NamedTimings timings_for(const TimingsByKind& timings, const Strings& devices) {
  const KindTimings* found = find_kind(timings, devices);
  const KindTimings& nearest = found == nullptr ? timings.front() : *found;
  NamedTimings all = nearest.seconds;
  for (const KindTimings& other : timings) {
    if (&other == &nearest) continue;
    std::vector<double> ratios;
    for (const auto& [name, seconds] : other.seconds) {
      const auto own = nearest.seconds.find(name);
      if (own != nearest.seconds.end() && seconds > 0) ratios.push_back(own->second / seconds);
    }
    const double scale = ratios.empty() ? 1 : median_of(ratios);
    for (const auto& [name, seconds] : other.seconds) all.emplace(name, seconds * scale);
  }
  return all;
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
