#include "results/checks.h"

#include <set>

#include "base/number.h"
#include "results/bad_devices.h"
#include "results/stale.h"
#include "settings/sharding.h"

namespace gpu_sharding {
namespace {

class LaneChecker {
 public:
  LaneChecker(const Lane& lane, const Run& run, bool allows_old_failures)
      : lane_(lane),
        run_(run),
        reference_(*lane.reference),
        allows_old_failures_(allows_old_failures) {}

  std::vector<FailedCheck> check(Strings damage) {
    add_damage(std::move(damage));
    const size_t before = found_.size();
    add_other_plans();
    add_other_levels();
    const bool plans_differ = found_.size() > before;
    add_alarms();
    add_missing_shards();
    const std::string why_missing = missing_hint();
    add_cases(
        Check::StoppedEarly, FinalVerdict::Missing, "did not finish, because ctest stopped early",
        "did not finish, because ctest stopped early", "run ctest again, without --rerun-failed");
    add_cases(Check::Missing, FinalVerdict::Missing, "has no result", "have no result",
              why_missing);
    add_cases(Check::Repeated, FinalVerdict::Repeated, "ran more than once", "ran more than once",
              plans_differ ? ""
                           : "two jobs were given the same shard. If they test different builds, "
                             "name each with GPU_SHARDING_BUILD. For a deliberate rerun, set "
                             "GPU_SHARDING_RERUN=ON");
    const char* const failed = allows_old_failures_ ? "newly failed" : "failed";
    add_cases(Check::Failed, FinalVerdict::Failed, failed, failed, failed_hint());
    add_faults();
    if (allows_old_failures_) add_hidden_faults();
    if (auto stale = find_stale_cases(lane_)) found_.push_back(std::move(*stale));
    for (FailedCheck& bad : find_bad_devices(lane_)) found_.push_back(std::move(bad));
    if (found_.empty()) add_nothing_tested();
    return std::move(found_);
  }

 private:
  static std::string describe(const JournalHeader& start) {
    return cat(shards_text(start.shards, start.shard_count), " on ", start.host);
  }

  void add_damage(Strings damage) {
    for (const Journal* journal : lane_.journals)
      damage.insert(damage.end(), journal->damage.begin(), journal->damage.end());
    if (damage.empty()) return;
    found_.push_back({Check::Damaged,
                      count_of(damage.size(), "record is", "records are") + " damaged", damage,
                      "check the disk, and run the shard again"});
  }

  Strings differences(const JournalHeader& start) const {
    const auto show = [](const std::string& text) { return text.empty() ? "none" : text; };
    const auto usual_inputs = reference_.inputs();
    Strings lines;
    for (const auto& [name, text] : start.inputs()) {
      const auto usual = usual_inputs.find(name);
      if (usual != usual_inputs.end() && usual->second != text)
        lines.push_back(cat(name, ": ", show(text), ", against ", show(usual->second)));
    }
    if (lines.empty())
      lines.emplace_back("a device fact that a rule or COST reads, such as a clock");
    return lines;
  }

  void add_other_plans() {
    for (const Journal* journal : lane_.journals) {
      const JournalHeader& start = *journal->header;
      if (start.reruns_cases() || !start.selection || start.selection == reference_.selection)
        continue;
      found_.push_back(
          {Check::PlansDiffer,
           cat(describe(start), " has another plan than ", describe(reference_),
               ". These inputs differ"),
           differences(start),
           cat("if it was a mistake, remove ", journal->path,
               "; if they are separate runs or builds, give each its own GPU_SHARDING_RUN or "
               "GPU_SHARDING_BUILD")});
    }
  }

  /// A dashboard script's filters are known only by what they have selected.
  void add_other_levels() {
    std::map<uint32_t, std::set<std::string>> levels;
    for (const Journal* journal : lane_.journals) {
      for (size_t at = 0; journal->closing.selected && at < journal->header->shards.size(); ++at)
        levels[journal->header->shards[at]].insert(journal->closing.levels.begin(),
                                                   journal->closing.levels.end());
    }
    const auto describe_shard = [&](const auto& entry) {
      const auto& [shard, names] = entry;
      return cat(shards_text({shard}, reference_.shard_count), ": ",
                 names.empty() ? "none" : join({names.begin(), names.end()}, ", "));
    };
    for (const auto& entry : levels) {
      if (entry.second == levels.begin()->second) continue;
      found_.push_back({Check::PlansDiffer,
                        "the shards' scripts have selected different levels",
                        {describe_shard(*levels.begin()), describe_shard(entry)}});
      return;
    }
  }

  void add_alarms() {
    std::set<std::string> seen;
    for (const Journal* journal : lane_.journals) {
      for (const std::string& alarm : journal->alarms()) {
        if (!seen.insert(alarm).second) continue;
        found_.push_back({Check::Alarm, describe(*journal->header) + " could not run its cases",
                          split(trim(alarm), '\n')});
      }
    }
  }

  void add_missing_shards() {
    std::set<uint32_t> started;
    for (const Journal* journal : lane_.journals) {
      if (journal->header->shard_count == reference_.shard_count)
        started.insert(journal->header->shards.begin(), journal->header->shards.end());
    }
    std::vector<uint32_t> missing;
    for (uint32_t shard = 0; shard < reference_.shard_count; ++shard) {
      if (started.count(shard) == 0) missing.push_back(shard);
    }
    if (missing.empty()) return;
    const bool guessed = !run_.name && run_.older_starts > 0;
    found_.push_back(
        {Check::MissingShard,
         cat(shards_text(missing, reference_.shard_count), missing.size() == 1 ? " is" : " are",
             " missing"),
         {},
         guessed ? "earlier results were taken for an older run's, so run what is missing again. "
                   "In future, name "
                   "runs with GPU_SHARDING_RUN, and mark a rerun with GPU_SHARDING_RERUN=ON"
                 : ""});
  }

  std::string failed_hint() const {
    const auto outlasts = [](const MergedCase& entry) { return entry.history.outlasts_rerun; };
    return has_any(lane_.cases, outlasts) || !lane_.starts.strangers.empty()
               ? "a failure stands until a rerun passes the case on the same kind of device, with "
                 "the same build, and under the same wrapper or -T memcheck"
               : "";
  }

  std::string missing_hint() const {
    for (const MergedCase& entry : lane_.cases) {
      const Attempt* attempt = entry.history.decisive();
      if (entry.verdict() == FinalVerdict::Missing && attempt != nullptr &&
          attempt->stage == Attempt::Stage::Stranded)
        return attempt->outcome.note.substr(attempt->outcome.note.find(' ') + 1);
    }
    for (const Journal* journal : lane_.journals) {
      if (journal->header->selection && !journal->header->filters && !journal->closing.selected)
        return "ctest could not be asked for its filters, and its closing check did not run, so "
               "every case was expected";
    }
    return found_.empty()
               ? "ctest was killed, its --timeout killed the case, or a fixture's set-up "
                 "failed. GPU_SHARDING_RESUME=ON runs what is left"
               : "";
  }

  void add_cases(Check check, FinalVerdict verdict, const char* one, const char* several,
                 const std::string& hint) {
    Strings names;
    std::set<uint32_t> shards;
    for (const MergedCase& entry : lane_.cases) {
      if (entry.verdict() != verdict || entry.history.was_cut_off != (check == Check::StoppedEarly))
        continue;
      if (allows_old_failures_ && entry.change == Change::Old) continue;
      names.emplace_back(entry.name);
      if (entry.planned) shards.insert(entry.planned->shard);
    }
    if (names.empty()) return;
    const std::string where =
        reference_.shard_count > 1 && !shards.empty()
            ? " of " + shards_text({shards.begin(), shards.end()}, reference_.shard_count)
            : "";
    found_.push_back(
        {check, cat(count_of(names.size(), "case"), where, " ", names.size() == 1 ? one : several),
         names, hint});
  }

  void add_faults() {
    Strings lines;
    for (const Fault* fault : lane_.faults) lines.push_back(cat(fault->test, ": ", fault->note));
    if (lines.empty()) return;
    found_.push_back({Check::Fault,
                      count_of(lines.size(), "process", "processes") + " failed outside any case",
                      lines, "ctest --rerun-failed --output-on-failure runs its cases again"});
  }

  /// A failed case can explain why its process went wrong afterwards, so that is no fault of its
  /// own. Once the failure is excused, nothing would be left to fail the run.
  void add_hidden_faults() {
    std::set<std::pair<const JournalHeader*, int64_t>> doubtful;
    for (const Journal* journal : lane_.journals) {
      for (const int64_t process : journal->doubtful_exits)
        doubtful.emplace(journal->header.get(), process);
    }
    const auto is_in_doubt = [&](const Attempt* own) {
      return doubtful.count({own->start, own->process}) != 0;
    };
    Strings names;
    for (const MergedCase& entry : lane_.cases) {
      if (entry.change == Change::Old && (has_any(entry.history.counting, is_in_doubt) ||
                                          has_any(entry.history.replaced, is_in_doubt)))
        names.emplace_back(entry.name);
    }
    if (names.empty()) return;
    found_.push_back(
        {Check::Fault,
         cat("the process of ", count_of(names.size(), "old failure"),
             " also failed outside any case"),
         names, "another of its cases may be the cause; GPU_SHARDING_BATCH=1 runs each alone"});
  }

  /// Set-ups and clean-ups test nothing beside other cases, and host tests nothing beside GPU
  /// cases.
  void add_nothing_tested() {
    const auto weight = [&](const MergedCase& entry) {
      return std::tuple(entry.planned.has_value(), !lane_.is_fixture(entry),
                        entry.planned && entry.history.decisive()->gpus() > 0);
    };
    std::tuple most(true, false, false);
    for (const MergedCase& entry : lane_.cases) most = std::max(most, weight(entry));
    Strings untested;
    bool some_failed = false;
    for (const MergedCase& entry : lane_.cases) {
      if (weight(entry) != most) continue;
      if (entry.verdict() < FinalVerdict::Skipped) return;
      some_failed = some_failed || entry.verdict() == FinalVerdict::Failed;
      untested.emplace_back(entry.name);
    }
    if (untested.empty()) {
      found_.push_back({Check::NothingTested,
                        "no case was planned",
                        {},
                        "tests from a plain add_test are not recorded"});
      return;
    }
    const char* const cases =
        untested.size() < lane_.cases.size() && std::get<2>(most) ? "GPU case" : "case";
    found_.push_back(
        {Check::NothingTested,
         some_failed ? cat("no ", cases, " passed") : cat("every ", cases, " skipped itself"),
         untested, some_failed ? "old failures are allowed only beside a pass" : ""});
  }

  const Lane& lane_;
  const Run& run_;
  const JournalHeader& reference_;
  const bool allows_old_failures_;
  std::vector<FailedCheck> found_;
};

}  // namespace

std::vector<FailedCheck> check_lane(const Lane& lane, const Run& run, Strings damage,
                                    bool allows_old_failures) {
  return LaneChecker(lane, run, allows_old_failures).check(std::move(damage));
}

}  // namespace gpu_sharding
