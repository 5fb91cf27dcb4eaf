#include "launch/launch.h"

#include "base/number.h"
#include "harness/registry.h"
#include "job/job_list.h"
#include "launch/adopted.h"
#include "launch/batch.h"
#include "launch/batch_summary.h"
#include "launch/case.h"
#include "launch/output.h"
#include "launch/recorder.h"
#include "launch/sequence.h"
#include "launch/verdict.h"
#include "launch/visibility.h"
#include "os/environment.h"

namespace gpu_sharding {
namespace {

BatchMember member_of(const Job& job) {
  return {job.name, job.case_id.value_or("")};
}

class Launcher {
 public:
  Launcher(const Job& job, const std::optional<Checker>& checker, const Sink& print)
      : job_(job),
        checker_(checker),
        print_(print),
        as_ctest_reads_(job.fail_expressions),
        recorder_(job) {}

  Verdict launch() {
    const Verdict verdict =
        job_.list_file    ? launch_list(job_list_from_text(os::read_file(*job_.list_file)))
        : job_.batch_file ? launch_batch(batch_from_text(os::read_file(*job_.batch_file)))
                          : launch_case();
    recorder_.finish();
    return verdict;
  }

 private:
  Verdict launch_case() {
    std::vector<Job> jobs = {job_};
    const BatchMember member = member_of(job_);
    recorder_.announce(shown(job_), {member});
    Outcome outcome;
    run(jobs,
        {{}, [&](size_t, Outcome own) { outcome = std::move(own); }, {}, [](SharedProcess) {}});
    if (!outcome.note.empty()) print(outcome.note + "\n");
    if (const auto overruled = overruled_by_ctest(outcome.verdict))
      outcome = {Verdict::Failed, overruled->note, outcome.seconds, excerpt_.text()};
    if (outcome.verdict == Verdict::Failed) {
      outcome.output = excerpt_.text();
      print(cat("To reproduce: ", reproduction_of(shown(jobs[0]), member), "\n"));
    }
    recorder_.add(shown(jobs[0]), member, outcome);
    return outcome.verdict;
  }

  Verdict launch_list(std::vector<Job> jobs) {
    for (Job& job : jobs) {
      job.visibility = job_.visibility;
      recorder_.announce(shown(job), {member_of(job)});
    }
    run(jobs, {{},
               [&](size_t at, Outcome outcome) {
                 add(shown(jobs[at]), member_of(jobs[at]), std::move(outcome));
               },
               [&](const std::string& fault, Strings cases) {
                 add_fault(failure(fault), std::move(cases));
               },
               [&](SharedProcess event) { recorder_.follow(event); }});
    print(summary_.text());
    return summary_.verdict();
  }

  Verdict launch_batch(const Batch& batch) {
    const Job& job = shown(job_);
    recorder_.announce(job, batch);
    Strings cases;
    for (const BatchMember& member : batch) cases.push_back(member.test_name);
    with_output([&](const CheckerLogs* logs, const Sink& capped) {
      run_batch(logs == nullptr ? job_ : logs->checked(job_),
                harness_named(job_.harness.value_or("")), batch,
                {capped,
                 [&](const BatchMember& member, Outcome outcome) {
                   add(job, member, std::move(outcome));
                 },
                 [&](const std::string& fault) { add_fault(failure(fault), cases); },
                 [&](SharedProcess event) { recorder_.follow(event); }});
    });
    print(summary_.text());
    if (const auto overruled = overruled_by_ctest(summary_.verdict())) add_fault(*overruled, cases);
    return summary_.verdict();
  }

  void add(const Job& job, const BatchMember& member, Outcome outcome) {
    summary_.add(job, member, outcome);
    recorder_.add(job, member, std::move(outcome));
  }

  void add_fault(const Outcome& fault, Strings cases) {
    summary_.add_fault(fault.note);
    recorder_.add_fault(fault.note, std::move(cases));
  }

  /// Returns the job whose command reproduces a failure. It lasts until the next call.
  const Job& shown(const Job& job) {
    return checker_ ? under_checker_ = shown_under(*checker_, job) : job;
  }

  /// Runs the jobs as a sequence, whose listener gets its sink here.
  void run(std::vector<Job>& jobs, SequenceListener listener) {
    with_output([&](const CheckerLogs* logs, const Sink& capped) {
      listener.print = [&](std::string_view piece) {
        capped(piece);
        excerpt_.add(piece);
      };
      if (logs == nullptr) return run_sequence(jobs, listener);
      std::vector<Job> checked;
      for (const Job& job : jobs) checked.push_back(logs->checked(job));
      run_sequence(checked, listener);
    });
  }

  /// Calls `work` with the checker's logs if there is a checker, and with the sink for output.
  void with_output(const std::function<void(const CheckerLogs*, const Sink&)>& work) {
    with_capped_output([&](std::string_view piece) { print(piece); },
                       [&](const Sink& capped) {
                         if (!checker_) return work(nullptr, capped);
                         const CheckerLogs logs(*checker_);
                         work(&logs, capped);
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
  Recorder recorder_;
  BatchSummary summary_;
  OutputExcerpt excerpt_;
  Job under_checker_;
};

}  // namespace

os::Ending launch(Job job, const std::optional<Checker>& checker, const Sink& print) {
  if (job.devices) job.visibility = visibility_for(*job.devices);
  if (job.adoption) {
    restore_stock_environment(job);
    prefer_program_made_since(job);
  }
  if (job.is_judged_by_ctest()) return run_for_ctest(job, checker, print);
  return os::Exited{exit_code_for(Launcher(job, checker, print).launch())};
}

}  // namespace gpu_sharding
