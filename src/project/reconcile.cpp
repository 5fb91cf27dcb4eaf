#include "project/reconcile.h"

#include <unordered_set>

#include "base/unicode.h"
#include "ctest/batch_test.h"
#include "ctest/guards.h"
#include "declare/names.h"
#include "os/environment.h"
#include "results/rosters.h"

namespace gpu_sharding {
namespace {

class Reconciler {
 public:
  Reconciler(const ClosingOrders& orders, const Journal& journal)
      : orders_(orders),
        journal_(journal),
        start_(*journal.header),
        last_(journal.last_attempts()) {
    for (const Attempt& attempt : journal.attempts) {
      if (attempt.has_failed()) have_failed_.insert(attempt.name);
    }
    for (size_t at = 0; journal.roster && at < journal.roster->matrices.size(); ++at) {
      const Roster::Matrix& matrix = journal.roster->matrices[at];
      if (!matrix.is_adopted) continue;
      matrix.for_each_planned([&](size_t index, uint32_t shard) {
        if (has(start_.shards, shard) || start_.reruns_cases())
          adopted_.insert(matrix.case_name(index));
      });
    }
  }

  void take(const std::vector<LoggedTest>& tests) {
    for (const LoggedTest& test : tests) {
      const auto adopted = adopted_case_of(test);
      const Strings cases = adopted ? Strings{*adopted} : cases_of_test(test.name, orders_.folder);
      for (const std::string& name : cases) {
        if (!has_run(name)) tried_.insert(name);
      }
      if (adopted && adopted_.count(*adopted) != 0 && !last_.find(*adopted)) {
        add_unrecorded_failure(*adopted, test);
      } else if (test.failure) {
        add_failure(test, cases);
      }
      if (!test.failure && test.failed_before) add_earlier_failure(cases);
      if (std::string_view level = test.name; strip_prefix(level, kLevelMarker))
        closing_.levels.emplace_back(level);
    }
    if (start_.is_open) return add_selection();
    for_each_own_case(journal_, [&](const std::string& name, uint32_t) {
      if (!last_.find(name) && (tried_.count(name) == 0 || orders_.has_stop_time))
        closing_.stopped_early = true;
    });
  }

  std::vector<Record> finish() {
    // A program that is gone, as after a fixture's clean-up, has not been replaced.
    for (const auto& change :
         ProgramIdentities(orders_.folder).changes_since(journal_.programs())) {
      if (change.second != ProgramIdentities::kGone) closing_.changed_programs.insert(change);
    }
    if (!closing_.is_empty()) records_.emplace_back(std::move(closing_));
    return std::move(records_);
  }

 private:
  const Attempt& last_of(const std::string& name) const {
    return journal_.attempts[last_.find(name).value()];
  }

  bool has_run(const std::string& name) const {
    return last_.find(name) && !last_of(name).is_reused;
  }

  std::shared_ptr<const Circumstances> unknown_circumstances() const {
    return std::make_shared<Circumstances>(Circumstances{start_.plan});
  }

  /// Returns the case of an adopted test. Tests can share a name, so the launcher's argument tells.
  /// A test that CTest did not start has no command, and stands for the first of that name that has
  /// not run.
  std::optional<std::string> adopted_case_of(const LoggedTest& test) const {
    constexpr std::string_view kBefore = "\"run\" \"--name=";
    const size_t begin = test.command.find(kBefore);
    const size_t end = test.command.find("\" \"--directory=");
    if (begin < end && end != std::string::npos && contains(test.command, "\" \"--adopted="))
      return test.command.substr(begin + kBefore.size(), end - begin - kBefore.size());
    const std::string name = repaired_utf8(test.name);
    for (auto at = adopted_.lower_bound(name); at != adopted_.end() && starts_with(*at, name);
         ++at) {
      if (is_twin_name(*at, name) && !last_.find(*at) && tried_.count(*at) == 0) return *at;
    }
    return std::nullopt;
  }

  /// CTest has stopped the test or never started it, and either is a failure of the test's own.
  void add_unrecorded_failure(const std::string& name, const LoggedTest& test) {
    // After the stop time a case is rather missing, but nothing misses a fixture of another shard.
    if (orders_.has_stop_time && fixtures_.count(name) == 0) return;
    const std::string note =
        test.failure ? "FAILED: CTest stopped it, as it does at a time limit"
                     : "FAILED: CTest could not start it: a fixture has failed, or its program, "
                       "its working directory, a required file or a resource is missing";
    records_.emplace_back(Attempt{name,
                                  {Verdict::Failed, note, std::nullopt, test.output},
                                  os::clock_seconds(),
                                  unknown_circumstances()});
  }

  void add_selection() {
    Strings selected;
    std::set<uint32_t> shards;
    for_each_own_case(journal_, [&](const std::string& name, uint32_t shard) {
      if (tried_.count(name) == 0 && !has_run(name)) return;
      selected.push_back(name);
      shards.insert(shard);
    });
    closing_.selected = std::move(selected);
    if (start_.shards.size() < 2) return;
    // The script may have chosen shards by their labels, so only those that it reached count.
    const Sharding sharding{start_.shard_count, {}};
    for (const uint32_t shard : start_.shards) {
      if (tried_.count(cat(kOwnTestPrefix, kEmptyShardStem, sharding.label(shard))) != 0)
        shards.insert(shard);
    }
    closing_.shards.emplace(shards.begin(), shards.end());
  }

  /// CTest has its own ways to fail a test, which the launcher may not have seen.
  void add_failure(const LoggedTest& test, const Strings& cases) {
    const std::string launcher = cat("\"", orders_.folder, "/bin/gpu-sharding\" ");
    if (contains(test.command, launcher + "\"say\"")) {
      if (start_.alarms.empty() && closing_.alarms.empty()) closing_.alarms.push_back(test.output);
      return;
    }
    if (!contains(test.command, "/bin/gpu-sharding\" "))
      return closing_.other_failures.push_back(test.name);
    const std::string note = "FAILED: CTest failed it: " + test.failure.value_or("");
    for (const std::string& name : cases) {
      if (last_.find(name)) continue;
      // Of a batch, the first case without an attempt is the one that was running.
      if (!orders_.has_stop_time && contains(test.command, launcher)) add_killed(name, note);
      return;
    }
    const auto has_failed = [&](const std::string& name) {
      return last_of(name).outcome.verdict == Verdict::Failed || last_of(name).is_void;
    };
    if (has_any(cases, has_failed)) return;
    if (cases.size() > 1) return add_fault(test.name, cases, note);
    amend(cases[0], note, test.output);
  }

  /// A skip does not make good for a try that CTest killed before it was recorded.
  void add_earlier_failure(const Strings& cases) {
    const auto hides_it = [&](const std::string& name) {
      return last_.find(name) && last_of(name).outcome.verdict == Verdict::Skipped &&
             have_failed_.count(name) == 0;
    };
    if (has_only(cases, hides_it))
      amend(cases[0], "FAILED: CTest failed an earlier try, and the last one skipped itself", "");
  }

  void amend(const std::string& name, const std::string& note, const std::string& output) {
    Attempt attempt = last_of(name);
    attempt.outcome = {Verdict::Failed, note, attempt.outcome.seconds, output};
    attempt.stage = Attempt::Stage::Amending;
    records_.emplace_back(std::move(attempt));
  }

  void add_killed(const std::string& name, const std::string& note) {
    Attempt attempt{name, {Verdict::Failed, note}, os::clock_seconds(), unknown_circumstances()};
    attempt.stage = Attempt::Stage::Killed;
    records_.emplace_back(std::move(attempt));
  }

  void add_fault(const std::string& test, const Strings& cases, const std::string& note) {
    double latest = 0;
    for (const std::string& name : cases) latest = std::max(latest, last_of(name).began);
    const auto is_recorded = [&](const Fault& fault) {
      return fault.test == test && fault.at >= latest;
    };
    if (!has_any(journal_.faults, is_recorded))
      records_.emplace_back(Fault{test, cases, note, latest});
  }

  const ClosingOrders& orders_;
  const Journal& journal_;
  const JournalHeader& start_;
  const NameIndex last_;
  std::unordered_set<std::string_view> have_failed_;
  std::unordered_set<std::string> tried_;  ///< What CTest has tried, and no launcher has run.
  const std::set<std::string> fixtures_ = adopted_fixtures(orders_);
  /// The adopted cases that this start is to run, or may run as fixtures.
  std::set<std::string> adopted_ = fixtures_;
  Closing closing_;
  std::vector<Record> records_;
};

}  // namespace

std::vector<Record> reconcile(const ClosingOrders& orders, const Journal& journal,
                              const std::optional<std::vector<LoggedTest>>& tests) {
  Reconciler reconciler(orders, journal);
  if (tests) reconciler.take(*tests);
  return reconciler.finish();
}

}  // namespace gpu_sharding
