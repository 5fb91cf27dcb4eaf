#include "launch/launch.h"

#include "harness/registry.h"
#include "job/attempt.h"
#include "job/job_list.h"
#include "keys/exit_reports.h"
#include "launch/adopted.h"
#include "launch/attempt_keeper.h"
#include "launch/batch.h"
#include "launch/case_folder.h"
#include "launch/clock_sharer.h"
#include "launch/output.h"
#include "launch/sequence.h"
#include "launch/verdict.h"
#include "launch/visibility.h"

namespace gpu_sharding {
namespace {

/// The jobs of a test, and their cases. A framework's batch is one job of several cases.
struct Work {
  explicit Work(const Job& test) {
    jobs = test.list_file ? job_list_from_text(os::read_file(*test.list_file)) : std::vector{test};
    if (test.batch_file) members = batch_from_text(os::read_file(*test.batch_file));
    for (size_t at = members.size(); at < jobs.size(); ++at) members.push_back(member_of(jobs[at]));
    for (size_t at = 0; at < members.size(); ++at)
      retries.push_back(jobs[test.batch_file ? 0 : at].retries);
  }

  std::vector<Job> jobs;
  Batch members;
  std::vector<size_t> retries;
};

class Launcher {
 public:
  Launcher(const Job& test, const std::optional<Checker>& checker, const Sink& print)
      : test_(test),
        checker_(checker),
        print_(print),
        as_ctest_reads_(test.fail_expressions),
        work_(test),
        folders_(test),
        keeper_(test, work_.members, work_.retries, [&](std::string_view line) {
          print(cat("GpuSharding: ", printable(line), "\n"));
        }) {}

  /// Returns how the launcher must end, and whether the last attempt has run out of time.
  std::pair<os::Ending, bool> launch() {
    for (size_t at = 0; at < work_.jobs.size(); ++at) {
      Job& job = work_.jobs[at];
      job.visibility = test_.visibility;
      keeper_.recorder().announce(shown(job),
                                  test_.batch_file ? work_.members : Batch{work_.members[at]});
    }
    const auto ends_matter = [&] { return checker_ || may_report_at_exit(test_); };
    while (!(round_ = keeper_.next_round(ends_matter)).cases.empty()) {
      as_ctest_reads_.restart();
      if (test_.batch_file) {
        run_framework_batch();
      } else if (test_.list_file) {
        run_list();
      } else {
        test_.is_judged_by_ctest() ? run_adopted() : run_case();
      }
    }
    const os::Ending ending = conclude();
    keeper_.recorder().finish();
    return {ending, has_hung_};
  }

 private:
  os::Ending conclude() {
    const BatchSummary& summary = keeper_.summary();
    if (test_.is_judged_by_ctest()) {
      // The last attempt may have been void, or overruled.
      if (!last_ || last_->outcome.verdict != summary.verdict()) return os::Stopped{};
      if (!test_.adoption.value().hides_rules || !std::holds_alternative<os::Exited>(last_->ending))
        return last_->ending;
    }
    if (work_.members.size() == 1) return os::Exited{exit_code_for(summary.verdict())};
    print(summary.text());
    const auto overruled = overruled_by_ctest(summary.verdict());
    if (!overruled) return os::Exited{exit_code_for(summary.verdict())};
    print(overruled->note + "\n");
    Strings names;
    for (const BatchMember& member : work_.members) names.push_back(member.test_name);
    keeper_.recorder().add_fault(overruled->note, std::move(names));
    return os::Exited{exit_code_for(Verdict::Failed)};
  }

  /// Returns the job as this round runs it.
  Job job_for_round(size_t at) const {
    Job job = work_.jobs[at];
    job.visibility = keeper_.visibility();
    if (round_.is_alone) job.most_in_process = 1;
    return job;
  }

  void begin(Job& job, CaseFolder& folder) {
    folder.path = folders_.make(job.name);
    begin_attempt(job, *folder.path);
  }

  std::string add(size_t at, const Job& job, Outcome outcome, CaseFolder& folder) {
    has_hung_ = outcome.verdict == Verdict::Failed && job.timeout && outcome.seconds >= job.timeout;
    folder.is_kept = folder.is_kept || outcome.verdict == Verdict::Failed;
    return keeper_.add(at, shown(job), std::move(outcome), folder.path, is_negative(job));
  }

  bool is_negative(const Job& job) const {
    if (job.expected_exit || !job.adoption) return job.expected_exit.has_value();
    const StockRules& rules = job.adoption->rules;
    return rules.will_fail ||
           (!rules.pass_expressions.empty() && !(last_ && os::exited_with(last_->ending, 0)));
  }

  void run_adopted() {
    Job job = job_for_round(0);
    CaseFolder folder;
    begin(job, folder);
    std::optional<CheckerLogs> logs;
    if (checker_) logs.emplace(*checker_);
    last_ = run_as_ctest_would(job, logs ? &*logs : nullptr, print_);
    const std::string lines = add(0, job, last_->outcome, folder);
    // CTest would search these lines too, but not after a process that did not exit.
    const Adoption& adoption = job.adoption.value();
    if (last_->outcome.verdict != Verdict::Skipped && !lines.empty() &&
        (!adoption.rules.reads_output() || adoption.hides_rules ||
         !std::holds_alternative<os::Exited>(last_->ending)))
      print_("\n" + lines);
  }

  void run_framework_batch() {
    Job job = job_for_round(0);
    CaseFolder folder;
    begin(job, folder);
    Batch batch;
    std::map<std::string_view, size_t> positions;
    for (const size_t at : round_.cases) {
      batch.push_back(work_.members[at]);
      positions.emplace(work_.members[at].test_name, at);
    }
    with_output([&](const CheckerLogs* logs, const Sink& capped) {
      run_batch(
          logs == nullptr ? job : logs->checked(job), harness_named(job.harness.value_or("")),
          batch,
          {capped,
           [&](const BatchMember& member, Outcome outcome) {
             add(positions.at(member.test_name), job, std::move(outcome), folder);
           },
           [&](const std::string& fault) { keeper_.add_fault(failure(fault).note, round_.cases); },
           [&](SharedProcess event) { keeper_.follow(event); }, [&] { return keeper_.goes_on(); }});
    });
  }

  void run_case() {
    std::vector<Job> jobs = {job_for_round(0)};
    std::vector<CaseFolder> folders(1);
    OutputExcerpt excerpt;
    Outcome outcome;
    run(jobs, folders,
        {[&](std::string_view piece) { excerpt.add(piece); },
         [&](size_t, Outcome own) { outcome = std::move(own); },
         {},
         [](SharedProcess) {}});
    if (const auto overruled = overruled_by_ctest(outcome.verdict, outcome.note))
      outcome = {Verdict::Failed, overruled->note, outcome.seconds};
    if (outcome.keeps_output()) outcome.output = excerpt.text();
    print_(add(0, jobs[0], std::move(outcome), folders[0]));
  }

  void run_list() {
    std::vector<Job> jobs;
    for (const size_t at : round_.cases) jobs.push_back(job_for_round(at));
    std::vector<CaseFolder> folders(jobs.size());
    run(jobs, folders,
        {[](std::string_view) {},
         [&](size_t at, Outcome outcome) {
           add(round_.cases[at], jobs[at], std::move(outcome), folders[at]);
           folders[at].close();
         },
         [&](const std::string& fault, Progress::Cases cases) {
           for (size_t& at : cases) at = round_.cases[at];
           keeper_.add_fault(failure(fault).note, cases);
         },
         [&](SharedProcess event) { keeper_.follow(event); }});
  }

  /// Runs the jobs as a sequence. The listener gets a copy of the output, and its last three
  /// callbacks here.
  void run(std::vector<Job>& jobs, std::vector<CaseFolder>& folders, SequenceListener listener) {
    listener.goes_on = [&] { return keeper_.goes_on(); };
    listener.wants_pause = [&] { return keeper_.wants_pause(); };
    with_output([&](const CheckerLogs* logs, const Sink& capped) {
      std::vector<Job> checked;
      for (size_t at = 0; logs != nullptr && at < jobs.size(); ++at)
        checked.push_back(logs->checked(jobs[at]));
      listener.print = [&capped, copy = listener.print](std::string_view piece) {
        capped(piece);
        copy(piece);
      };
      listener.on_start = [&](size_t at) {
        if (folders[at].path) return;
        begin(jobs[at], folders[at]);
        if (logs != nullptr) begin_attempt(checked[at], folders[at].path.value());
      };
      run_sequence(logs == nullptr ? jobs : checked, listener);
    });
  }

  /// Returns the job whose command reproduces a failure. It lasts until the next call.
  const Job& shown(const Job& job) {
    return checker_ ? under_checker_ = shown_under(*checker_, job) : job;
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
  /// lines, such as a `note` that is yet to come. Returns the failure that it will make of a pass.
  std::optional<Outcome> overruled_by_ctest(Verdict verdict, const std::string& note = "") {
    as_ctest_reads_.add(note);
    const auto expression = as_ctest_reads_.finish();
    if (verdict != Verdict::Passed || !expression) return std::nullopt;
    return failure(fail_expression_fault(*expression));
  }

  const Job& test_;
  const std::optional<Checker>& checker_;
  const Sink& print_;
  ExpressionSearch as_ctest_reads_;
  Work work_;
  FolderMaker folders_;
  AttemptKeeper keeper_;
  Progress::Round round_;
  std::optional<StockRun> last_;  ///< The last attempt of an adopted test that CTest judges.
  Job under_checker_;
  bool has_hung_ = false;
};

}  // namespace

os::Ending launch(Job job, const std::optional<Checker>& checker, const Sink& print) {
  if (job.devices) job.visibility = visibility_for(*job.devices);
  if (job.adoption) {
    restore_stock_environment(job);
    prefer_program_made_since(job);
  }
  ClockSharer clock(job, print);
  const Sink watched = [&](std::string_view piece) {
    print(piece);
    clock.note_output(piece);
  };
  const auto [ending, has_hung] = Launcher(job, checker, watched).launch();
  if (has_hung) clock.await_timeout();
  return ending;
}

}  // namespace gpu_sharding
