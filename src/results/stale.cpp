#include "results/stale.h"

#include "base/number.h"

namespace gpu_sharding {
namespace {

class LatestPrograms {
 public:
  explicit LatestPrograms(const Lane& lane) {
    std::vector<std::pair<const Attempt*, uint32_t>> shards;
    for (const MergedCase& entry : lane.cases) {
      for (const Attempt* attempt : entry.history.counting) {
        if (entry.planned && !lane.is_fixture(entry) && !attempt->programs().empty())
          shards.emplace_back(attempt, entry.planned->shard);
      }
    }
    std::sort(shards.begin(), shards.end());
    for (const Journal* journal : lane.journals) {
      note_rerun(*journal);
      for (const Attempt& attempt : journal->attempts) {
        const auto shard = std::lower_bound(shards.begin(), shards.end(), std::pair(&attempt, 0U));
        if (shard != shards.end() && shard->first == &attempt)
          update(in_shard_[shard->second], attempt.programs());
      }
      of_start_[journal->header.get()] = journal->closing.changed_programs;
    }
  }

  /// Returns the attempt's programs that have been replaced. A fixture has no shard of its own.
  Strings replaced(const Attempt& attempt, std::optional<uint32_t> shard) {
    Strings names;
    for (const auto& [name, identity] : attempt.programs()) {
      const auto differs = [&, &name = name, &identity = identity](const Programs& latest) {
        return latest.count(name) != 0 && latest.at(name) != identity;
      };
      if (differs(of_start_[attempt.start]) || (shard && differs(in_shard_[*shard])))
        names.push_back(name);
    }
    return names;
  }

 private:
  static void update(Programs& latest, const Programs& news) {
    for (const auto& [name, identity] : news) latest[name] = identity;
  }

  /// What a `--rerun-failed` found and ran is the latest word on the earlier starts in its tree.
  void note_rerun(const Journal& rerun) {
    if (!rerun.header->reruns_cases()) return;
    Programs found = rerun.header->present_programs;
    update(found, rerun.programs());
    update(found, rerun.closing.changed_programs);
    for (auto& [start, latest] : of_start_) {
      if (start->has_place_of(*rerun.header)) update(latest, found);
    }
  }

  std::map<uint32_t, Programs> in_shard_;
  std::map<const JournalHeader*, Programs> of_start_;
};

}  // namespace

std::optional<FailedCheck> find_stale_cases(const Lane& lane) {
  LatestPrograms latest(lane);
  Strings cases;
  std::set<std::string> programs;
  for (const MergedCase& entry : lane.cases) {
    if (!entry.planned || entry.verdict() > FinalVerdict::Skipped) continue;
    const auto shard = lane.is_fixture(entry) ? std::nullopt : std::optional(entry.planned->shard);
    const Strings replaced = latest.replaced(*entry.history.counting.back(), shard);
    if (!replaced.empty()) cases.emplace_back(entry.name);
    programs.insert(replaced.begin(), replaced.end());
  }
  if (cases.empty()) return std::nullopt;
  return FailedCheck{
      Check::Stale,
      cat(count_of(cases.size(), "case is", "cases are"), " stale, because ", *programs.begin(),
          programs.size() > 1 ? cat(" and ", programs.size() - 1, " more have") : " has",
          " changed since"),
      cases, "run ctest again without --rerun-failed. In a named run, set GPU_SHARDING_RERUN=ON"};
}

}  // namespace gpu_sharding
