#include "results/expected_lanes.h"

#include "device/datasheet.h"

namespace gpu_sharding {
namespace {

std::set<std::string> comparable_names(const Strings& models) {
  std::set<std::string> names;
  for (const std::string& name : short_names(models)) names.insert(lower(trim(name)));
  return names;
}

bool is_lane_named(const LaneStarts& lane, const std::string& expected) {
  const auto has_kind = [&](std::string_view kind) {
    return comparable_names(split(kind, '+')) == comparable_names(split(lane.kind(), '+'));
  };
  const std::string text = lower(expected);
  std::string_view kind = text;
  return has_kind(kind) || (strip_suffix(kind, " " + lower(lane.build)) && has_kind(kind));
}

}  // namespace

Strings find_missing_lanes(const std::vector<Lane>& lanes, Strings expected) {
  erase_where(expected, [&](const std::string& name) {
    return has_any(lanes, [&](const Lane& lane) { return is_lane_named(lane.starts, name); });
  });
  return expected;
}

}  // namespace gpu_sharding
