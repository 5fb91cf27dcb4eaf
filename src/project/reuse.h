#pragma once

#include "ctest/job_maker.h"
#include "ctest/selection.h"
#include "keys/key_maker.h"
#include "results/earlier.h"
#include "results/resumable.h"

namespace gpu_sharding {

/// Holds a plan's cases against the results that the setting `REUSE` names, and against the
/// earlier starts that `RESUME` continues.
class Reuser {
 public:
  /// Throws if those results are missing or damaged. `start` is the id of the journal that this
  /// CTest has begun, if it has one.
  Reuser(const Plan& plan, const Manifest& manifest, const CTestRun& run,
         const std::optional<std::string>& start);

  /// Marks those of the cases that need not run again. `plan` is the one that this was made for.
  void mark(Plan& plan, const CaseNumbers& cases);

  /// Marks those of this shard's cases that have passed in an earlier start, and have not changed
  /// since. Returns how many there are.
  size_t mark_resumed(Plan& plan, const CaseNumbers& cases, const ResumablePasses& earlier);

  /// Returns a sentence on the reason that has kept most cases from being marked, if any has.
  std::optional<std::string> commonest_doubt() const;

  /// Returns words that say whether the case may be reused, and if not why.
  std::string explain(const Case& current, const CasePlan& planned);

  /// Adds the cases that this start reuses to its journal.
  void record(const Selection& selection, const std::string& journal);

 private:
  /// What a reused case is recorded with.
  struct Pass {
    Key key;
    std::shared_ptr<const Circumstances> circumstances;
    int64_t unconfirmed_process = 0;
  };

  bool has_fixture_gone_wrong(const ResumablePasses& earlier);
  std::shared_ptr<const Circumstances> circumstances_of(const Case& current,
                                                        const CasePlan& planned, const Job& job);
  std::variant<Pass, Doubt> weigh(const Case& current, const CasePlan& planned);
  std::optional<Pass> weigh_resumed(const Case& current, const CasePlan& planned,
                                    const ResumablePasses::Pass& earlier);

  const Plan& plan_;
  bool seeks_failure_;
  JobMaker jobs_;
  KeyMaker keys_;
  ProgramIdentities identities_;
  EarlierResults earlier_;
  /// By reason, how many cases are not reused, and the first of them.
  std::map<std::string, std::pair<size_t, std::string>> doubts_;
  /// These circumstances get the plan's fingerprint last, because it depends on what is reused.
  std::map<Strings, std::shared_ptr<Circumstances>> circumstances_;
  std::map<std::pair<const Matrix*, Strings>, bool> report_at_exit_;  ///< By matrix and programs.
  std::vector<std::deque<std::pair<CaseNumber, Pass>>> passes_;       ///< By matrix, and in order.
};

}  // namespace gpu_sharding
