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

std::vector<FailedCheck> find_missing_lanes(const std::vector<Lane>& lanes,
                                            const Strings& expected) {
  Strings present;
  for (const Lane& lane : lanes) present.push_back(quote(lane.name));
  std::vector<FailedCheck> missing;
  for (const std::string& name : expected) {
    const auto is_it = [&](const Lane& lane) { return is_lane_named(lane.starts, name); };
    if (has_any(lanes, is_it)) continue;
    missing.push_back({Check::MissingLane,
                       cat("the lane ", quote(name), " has no results"),
                       {},
                       cat("the results are of ", join(present, ", "),
                           ". Check that its jobs ran and that their results were fetched")});
  }
  return missing;
}

}  // namespace gpu_sharding
