#include "results/checks.h"

#include <set>

#include "base/number.h"
#include "settings/sharding.h"

namespace gpu_sharding {
namespace {

class RunChecker {
 public:
  explicit RunChecker(const Merged& merged) : merged_(merged), reference_(*merged.reference) {}

  std::vector<FailedCheck> check() {
    add_damage();
    const size_t before = found_.size();
    add_other_plans();
    const bool plans_differ = found_.size() > before;
    add_alarms();
    add_missing_shards();
    add_cases(Check::Missing, FinalVerdict::Missing, "has no result", "have no result",
              missing_hint());
    add_cases(Check::Repeated, FinalVerdict::Repeated, "ran more than once", "ran more than once",
              plans_differ ? ""
                           : "two jobs were given the same shard. For a deliberate rerun, set "
                             "GPU_SHARDING_RERUN=ON");
    add_cases(Check::Failed, FinalVerdict::Failed, "failed", "failed", failed_hint());
    if (found_.empty()) add_nothing_tested();
    return std::move(found_);
  }

 private:
  static std::string describe(const JournalHeader& start) {
    return cat(shards_text(start.shards, start.shard_count), " on ", start.host);
  }

  void add_damage() {
    Strings damage = merged_.run->damage;
    for (const Journal* journal : merged_.journals)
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
    for (const Journal* journal : merged_.journals) {
      const JournalHeader& start = *journal->header;
      if (start.purpose == JournalHeader::Purpose::RerunCases || !start.selection ||
          start.selection == reference_.selection)
        continue;
      found_.push_back({Check::PlansDiffer,
                        cat(describe(start), " has another plan than ", describe(reference_),
                            ". These inputs differ"),
                        differences(start),
                        cat("if it was a mistake, remove ", journal->path,
                            "; if they are separate runs, give each its own GPU_SHARDING_RUN or "
                            "GPU_SHARDING_RESULTS")});
    }
  }

  void add_alarms() {
    std::set<std::string> seen;
    for (const Journal* journal : merged_.journals) {
      for (const std::string& alarm : journal->header->alarms) {
        if (!seen.insert(alarm).second) continue;
        found_.push_back({Check::Alarm, describe(*journal->header) + " could not run its cases",
                          split(trim(alarm), '\n')});
      }
    }
  }

  void add_missing_shards() {
    std::set<uint32_t> started;
    for (const Journal* journal : merged_.journals) {
      if (journal->header->shard_count == reference_.shard_count)
        started.insert(journal->header->shards.begin(), journal->header->shards.end());
    }
    std::vector<uint32_t> missing;
    for (uint32_t shard = 0; shard < reference_.shard_count; ++shard) {
      if (started.count(shard) == 0) missing.push_back(shard);
    }
    if (missing.empty()) return;
    const bool guessed = !merged_.run->name && merged_.run->older_starts > 0;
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
    return std::any_of(merged_.cases.begin(), merged_.cases.end(), outlasts)
               ? "a failure stands until a rerun passes the case on the same kind of device and "
                 "under the same wrapper"
               : "";
  }

  std::string missing_hint() const {
    if (!found_.empty() && reference_.filters) return "";
    return reference_.filters
               ? "ctest was killed or stopped early, its --timeout killed the case, or a fixture's "
                 "set-up failed"
               : "ctest's filters could not be read, as under a preset or with \\d in a pattern, "
                 "so every case was expected. GPU_SHARDING_LEVEL is always known";
  }

  void add_cases(Check check, FinalVerdict verdict, const char* one, const char* several,
                 const std::string& hint) {
    Strings names;
    std::set<uint32_t> shards;
    for (const MergedCase& entry : merged_.cases) {
      if (entry.verdict() != verdict) continue;
      names.push_back(entry.name);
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

  void add_nothing_tested() {
    const auto is_fixture = [](const Roster::Matrix& matrix) { return matrix.is_fixture; };
    const auto& matrices = merged_.roster.matrices;
    const bool only_fixtures = std::all_of(matrices.begin(), matrices.end(), is_fixture);
    Strings skipped;
    for (const MergedCase& entry : merged_.cases) {
      if (!entry.planned || (matrices[entry.planned->matrix].is_fixture && !only_fixtures))
        continue;
      if (entry.verdict() != FinalVerdict::Skipped) return;
      skipped.push_back(entry.name);
    }
    found_.push_back({Check::NothingTested,
                      skipped.empty() ? "no case was planned" : "every case skipped itself",
                      skipped});
  }

  const Merged& merged_;
  const JournalHeader& reference_;
  std::vector<FailedCheck> found_;
};

}  // namespace

std::vector<FailedCheck> check_run(const Merged& merged) {
  return RunChecker(merged).check();
}

}  // namespace gpu_sharding
