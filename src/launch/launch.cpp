#include "launch/launch.h"

#include "base/number.h"
#include "harness/registry.h"
#include "launch/adopted.h"
#include "launch/batch.h"
#include "launch/case.h"
#include "launch/output.h"
#include "launch/recorder.h"
#include "launch/verdict.h"
#include "launch/visibility.h"
#include "os/environment.h"
#include "os/port.h"

namespace gpu_sharding {
namespace {

/// What happened in a batch, for the summary that ends its output.
class BatchSummary {
 public:
  /// A second outcome of a case replaces the first.
  void add(const BatchMember& member, const Outcome& outcome) {
    const auto [entry, is_new] = index_.try_emplace(member.test_name, cases_.size());
    if (is_new) cases_.emplace_back(member, Outcome());
    cases_[entry->second].second = {outcome.verdict, outcome.note, outcome.seconds};
  }
  void add_fault(const std::string& note) { faults_ += cat("\n", note, "\n"); }

  Verdict verdict() const {
    if (count(Verdict::Failed) > 0 || !faults_.empty()) return Verdict::Failed;
    return count(Verdict::Passed) > 0 ? Verdict::Passed : Verdict::Skipped;
  }

  /// Returns a line for each case, and the failures last, where they are seen.
  std::string text(const Job& job) const {
    std::string lines = "\n";
    std::string failures;
    for (const auto& [member, outcome] : cases_) {
      lines += cat(verdict_name(outcome.verdict), " ", member.test_name,
                   outcome.seconds ? cat(" (", format_number(*outcome.seconds), " s)") : "", "\n");
      if (outcome.verdict != Verdict::Failed) continue;
      failures += cat("\n", member.test_name, " ", outcome.note, "\nTo run it alone: ctest -R '^",
                      member.test_name, "$'\nTo reproduce: ", reproduction_of(job, member), "\n");
    }
    return cat(lines, failures, faults_, "\nIn this batch ", count(Verdict::Passed), " passed, ",
               count(Verdict::Failed), " failed and ", count(Verdict::Skipped), " skipped\n");
  }

 private:
  size_t count(Verdict verdict) const {
    size_t count = 0;
    for (const auto& entry : cases_) count += entry.second.verdict == verdict ? 1U : 0U;
    return count;
  }

  std::vector<std::pair<BatchMember, Outcome>> cases_;
  std::map<std::string, size_t> index_;
  std::string faults_;
};

class Launcher {
 public:
  Launcher(const Job& job, const std::optional<Checker>& checker, const Sink& print)
      : job_(job), checker_(checker), print_(print), as_ctest_reads_(job.fail_expressions) {
    if (checker) under_checker_ = shown_under(*checker, job);
  }

  Verdict launch_case() {
    const BatchMember member{job_.name, job_.case_id.value_or("")};
    Recorder recorder(shown(), {member});
    const double began = os::monotonic_seconds();
    OutputExcerpt excerpt;
    Outcome outcome;
    run([&](const Job& job, const Sink& capped) {
      outcome = run_case(job, [&](std::string_view piece) {
        capped(piece);
        excerpt.add(piece);
      });
    });
    if (!outcome.note.empty()) print(outcome.note + "\n");
    if (auto overruled = overruled_by_ctest(outcome.verdict)) outcome = std::move(*overruled);
    outcome.seconds = os::monotonic_seconds() - began;
    const Verdict verdict = outcome.verdict;
    if (verdict == Verdict::Failed) {
      outcome.output = excerpt.text();
      print(cat("To reproduce: ", reproduction_of(shown(), member), "\n"));
    }
    recorder.add(member, std::move(outcome));
    return verdict;
  }

  Verdict launch_batch(const Batch& batch) {
    Recorder recorder(shown(), batch);
    BatchSummary summary;
    const auto on_case = [&](const BatchMember& member, Outcome outcome) {
      summary.add(member, outcome);
      recorder.add(member, std::move(outcome));
    };
    const auto on_fault = [&](const std::string& fault) {
      summary.add_fault(failure(fault).note);
      recorder.add_fault(failure(fault).note);
    };
    run([&](const Job& job, const Sink& capped) {
      run_batch(job, harness_named(job.harness.value_or("")), batch, {capped, on_case, on_fault});
    });
    print(summary.text(shown()));
    const auto overruled = overruled_by_ctest(summary.verdict());
    if (overruled) recorder.add_fault(overruled->note);
    return overruled ? overruled->verdict : summary.verdict();
  }

 private:
  /// Returns the job whose command reproduces a failure.
  const Job& shown() const { return under_checker_ ? *under_checker_ : job_; }

  /// Calls `work` with the job to run, and with the sink for its output.
  void run(const std::function<void(const Job&, const Sink&)>& work) {
    with_capped_output([&](std::string_view piece) { print(piece); },
                       [&](const Sink& capped) {
                         if (!checker_) return work(job_, capped);
                         const CheckerLogs logs(*checker_);
                         work(logs.checked(job_), capped);
                         logs.hand_over(capped);
                       });
  }

  void print(std::string_view text) {
    as_ctest_reads_.add(text);
    print_(text);
  }

  /// CTest searches all that the launcher prints, with the marks of ranks and the launcher's own
  /// lines. Returns the failure that it will make of a pass, after printing the reason.
  std::optional<Outcome> overruled_by_ctest(Verdict verdict) {
    const auto expression = as_ctest_reads_.finish();
    if (verdict != Verdict::Passed || !expression) return std::nullopt;
    Outcome outcome = failure(fail_expression_fault(*expression));
    print(outcome.note + "\n");
    return outcome;
  }

  const Job& job_;
  const std::optional<Checker>& checker_;
  const Sink& print_;
  ExpressionSearch as_ctest_reads_;
  std::optional<Job> under_checker_;
};

}  // namespace

os::Ending launch(Job job, const std::optional<Checker>& checker, const Sink& print) {
  if (job.devices) job.visibility = visibility_for(*job.devices);
  if (job.adoption) {
    restore_stock_environment(job);
    prefer_program_made_since(job);
  }
  if (job.is_judged_by_ctest()) return run_for_ctest(job, checker, print);
  std::optional<os::PortLease> lease;
  if (job.ranks) job.port = lease.emplace().port();
  Launcher launcher(job, checker, print);
  return os::Exited{exit_code_for(
      job.batch_file ? launcher.launch_batch(batch_from_text(os::read_file(*job.batch_file)))
                     : launcher.launch_case())};
}

}  // namespace gpu_sharding
