#include "report/merge_json.h"

#include <set>

#include "report/mishaps.h"
#include "report/narrowing.h"

namespace gpu_sharding {
namespace {

Json flaky_failure_json(const History& history) {
  const Attempt* attempt = history.flaky_failure();
  if (attempt == nullptr) return {};
  return Json::Object{
      {"note", attempt->outcome.note}, {"output", attempt->outcome.output.unboxed()},
      {"command", attempt->command()}, {"dir", attempt->folder()},
      {"host", attempt->start->host},  {"visible", attempt->visible()}};
}

Json case_json(const MergedCase& entry, const Lane& lane, const Expectations& expectations) {
  static const Attempt none;
  const Attempt* decisive = entry.history.decisive();
  const Attempt& attempt = decisive == nullptr ? none : *decisive;
  Json::Object json = {{"name", std::string(entry.name)},
                       {"verdict", final_verdict_name(entry.verdict())},
                       {"shard", entry.planned ? Json(entry.planned->shard + 1) : Json()},
                       {"seconds", attempt.outcome.seconds},
                       {"host", decisive == nullptr ? Json() : Json(attempt.start->host)},
                       {"device", attempt.device()},
                       {"note", attempt.outcome.note},
                       {"earlier", entry.earlier_verdicts()},
                       {"lane", lane.name},
                       {"attempts", entry.history.attempt_count()},
                       {"flaky", entry.history.is_flaky()},
                       {"first_failure", flaky_failure_json(entry.history)},
                       {"reused", entry.history.is_reused()},
                       {"dir", attempt.folder()}};
  if (expectations.baseline != nullptr) {
    json.insert(
        json.end(),
        {{"new", entry.change == Change::New},
         {"old", entry.change == Change::Old},
         {"fixed", entry.change == Change::Fixed},
         {"baseline", entry.in_baseline ? Json(final_verdict_name(*entry.in_baseline)) : Json()}});
  }
  if (expectations.slower_than) json.emplace_back("slower", entry.is_slower);
  return json;
}

Json counts_json(const VerdictCounts& counts) {
  Json::Object json;
  for (size_t verdict = 0; verdict < kFinalVerdicts; ++verdict)
    json.emplace_back(final_verdict_name(static_cast<FinalVerdict>(verdict)), counts[verdict]);
  return json;
}

Json lane_json(const Lane& lane) {
  return Json::Object{{"name", lane.name},
                      {"build", lane.starts.build},
                      {"devices", lane.starts.devices},
                      {"passed", lane.failed_checks.empty()},
                      {"plan", lane.reference->plan},
                      {"shards", lane.reference->shard_count},
                      {"rerun_shards", shards_to_json(lane.rerun_shards)},
                      {"wrappers", wrappers_of(lane)},
                      {"counts", counts_json(lane.counts)},
                      {"reused", lane.reused},
                      {"flaky", lane.flaky},
                      {"new", lane.count(Change::New)},
                      {"old", lane.count(Change::Old)},
                      {"fixed", lane.count(Change::Fixed)}};
}

void add_retired(Json::Array& json, const Lane& lane) {
  for (const Journal* journal : lane.starts.journals) {
    for (const Retirement& own : journal->retirements) {
      json.emplace_back(Json::Object{{"device", own.device},
                                     {"uuid", own.uuid},
                                     {"model", own.model},
                                     {"host", journal->header->host},
                                     {"lane", lane.name},
                                     {"reason", own.reason},
                                     {"cases", own.cases},
                                     {"text", describe_retirement(own, *journal->header)}});
    }
  }
}

Json objection_json(const FailedCheck& failed, const std::string& message, const Json& lane) {
  return Json::Object{
      {"kind", check_name(failed.check)}, {"message", message},  {"items", failed.items},
      {"details", failed.details},        {"hint", failed.hint}, {"lane", lane}};
}

Json group_json(const FailureGroup& group) {
  const auto [lane, quickest] = group.quickest();
  Strings lanes;
  for (const Lane* own : group.lanes) lanes.push_back(own->name);
  return Json::Object{
      {"matrix", group.matrix},
      {"when", group.condition},
      {"failed", group.failures.size()},
      {"cases", group.cases},
      {"narrow", group.can_be_narrowed ? Json(narrow_command(quickest->name)) : Json()},
      {"text", group.sentence()},
      {"remarks", group.remarks},
      {"quickest", std::string(quickest->name)},
      {"quickest_lane", lane->name},
      {"command", quickest->history.decisive()->command()},
      {"lane", lanes.size() == 1 ? Json(lanes[0]) : Json()},
      {"lanes", lanes},
      {"new", group.count(Change::New)}};
}

Json baseline_json(const Merged& merged) {
  if (!merged.has_baseline()) return {};
  const Merged& baseline = *merged.expectations.baseline;
  const bool is_empty = baseline.lanes.empty();
  return Json::Object{
      {"run", is_empty ? Json() : Json(baseline.run->name)},
      {"began", is_empty ? Json() : Json(baseline.run->journals.front().header->began)},
      {"new", merged.count(Change::New)},
      {"old", merged.count(Change::Old)},
      {"fixed", merged.count(Change::Fixed)}};
}

}  // namespace

Json::Object merge_summary_json(const Merged& merged, const FailureGroups& groups) {
  Json::Array lanes;
  Json::Array objections;
  Json::Array retired;
  Strings notes;
  std::set<uint32_t> reruns;
  for (const Lane& lane : merged.lanes) {
    lanes.push_back(lane_json(lane));
    add_retired(retired, lane);
    for (const FailedCheck& failed : lane.failed_checks)
      objections.push_back(objection_json(failed, merged.in_lane(lane, failed.message), lane.name));
    for (const std::string& note : lane.notes) notes.push_back(merged.in_lane(lane, note));
    reruns.insert(lane.rerun_shards.begin(), lane.rerun_shards.end());
  }
  for (const FailedCheck& failed : merged.failed_checks())
    objections.push_back(objection_json(failed, failed.message, {}));
  Json::Array patterns;
  for (const FailureGroup& group : groups) patterns.push_back(group_json(group));
  const JournalHeader& reference = *merged.lanes[0].reference;
  return {{"version", 1},
          {"passed", merged.passes()},
          {"run", merged.run->name},
          {"began", merged.run->journals.front().header->began},
          {"plan", reference.plan},
          {"shards", reference.shard_count},
          {"rerun_shards", shards_to_json({reruns.begin(), reruns.end()})},
          {"counts", counts_json(merged.counts())},
          {"lanes", lanes},
          {"missing_lanes", merged.missing_lanes},
          {"baseline", baseline_json(merged)},
          {"retired", retired},
          {"objections", objections},
          {"notes", notes},
          {"patterns", patterns}};
}

std::string merge_json_text(const Merged& merged, const FailureGroups& groups) {
  std::string text = Json(merge_summary_json(merged, groups)).dump();
  text.pop_back();
  Strings lines;
  for (const Lane& lane : merged.lanes) {
    for (const MergedCase& entry : lane.cases)
      lines.push_back(case_json(entry, lane, merged.expectations).dump());
  }
  return cat(text, ", \"cases\": [\n", join(lines, ",\n"), "\n]}\n");
}

}  // namespace gpu_sharding
