#include "launch/batch.h"

#include <map>

#include "support.h"

namespace gpu_sharding {
namespace {

/// A made-up framework. Its programs take their cases as arguments, and print a word for each
/// event: `>a` when case a begins, `+a` or `-a` when it passes or fails, `!a` when its group has
/// failed, `?` when an assertion has, and `.` at the end.
class ToyHarness : public Harness {
 public:
  const Traits& traits() const override { return traits_; }
  Listing list(const Lister& /*lister*/, double /*timeout*/) const override { return {}; }
  Strings arguments_for(const Batch& /*batch*/) const override { return {}; }

  Process command(Process process, const Batch& batch,
                  const std::string& /*scratch*/) const override {
    for (const BatchMember& member : batch) process.command.push_back(member.id);
    return process;
  }

  std::unique_ptr<EventReader> reader(const Batch& /*batch*/,
                                      const std::string& /*scratch*/) const override {
    return std::make_unique<Reader>();
  }

 private:
  class Reader : public EventReader {
   public:
    Events read(std::string_view word) override {
      const CaseId id(word.substr(1));
      const size_t begin = std::exchange(offset_, offset_ + word.size());
      if (word[0] == '>') return {CaseBegan{id, begin}};
      if (word[0] == '!') return {GroupFailed{id}};
      if (word[0] == '?') return {AssertionFailed{}};
      if (word[0] == '.') return {FrameworkFinished{ended_}};
      if (word[0] != '+' && word[0] != '-') return {};
      ended_.push_back({id, {word[0] == '+' ? Verdict::Passed : Verdict::Failed}, offset_});
      return {ended_.back()};
    }
    Events finish() override { return {}; }

   private:
    size_t offset_ = 0;
    std::vector<CaseEnded> ended_;
  };

  Traits traits_ = {"toy", "Toy", "add_toys", {}, {}, {}};
};

/// What a process prints, and how it ends.
struct Script {
  std::string words;
  os::Ending ending = os::Exited{0};
};

/// Runs a batch whose cases are single letters. `scripts` has an entry for each process that may
/// be started, by its cases.
struct BatchRun {
  BatchRun(const std::string& cases, const std::map<std::string, Script>& scripts, Job job = {}) {
    job.processes = {{{"toy"}, {}}};
    Batch batch;
    for (const char letter : cases) batch.push_back({{letter}, {letter}});
    const auto on_case = [&](const BatchMember& member, const Outcome& outcome) {
      outcomes[member.id] = outcome;
      story.push_back(member.id + " " + verdict_name(outcome.verdict));
    };
    const auto pretend = [&](const os::Command& command, const os::Supervision& supervision) {
      processes.push_back(join(command.arguments, "").substr(3));
      const Script& script = scripts.at(processes.back());
      for (const std::string& word : split_words(script.words)) {
        supervision.on_output(0, word);
        if (supervision.restarts_clock()) ++clock_restarts;
      }
      story.emplace_back("exit");
      return script.ending;
    };
    const auto on_fault = [&](const std::string& fault) {
      faults.push_back(fault);
      story.emplace_back("fault");
    };
    run_batch(job, ToyHarness(), batch, {[](std::string_view) {}, on_case, on_fault}, pretend);
    for (const auto& [id, outcome] : outcomes) verdicts += verdict_name(outcome.verdict)[0];
  }

  Strings processes;
  std::map<CaseId, Outcome> outcomes;
  std::string verdicts;  ///< The first letter of each case's verdict.
  Strings faults;
  Strings story;  ///< What the listener was told, and when each process ended.
  size_t clock_restarts = 0;
};

os::Ending crash() {
  return os::Signalled{"SIGSEGV"};
}

TEST(BatchRunner, RunsAHealthyBatchInOneProcess) {
  const BatchRun run("abc", {{"abc", {">a +a >b +b >c +c ."}}});
  EXPECT_THAT(run.processes, ElementsAre("abc"));
  EXPECT_EQ(run.verdicts, "ppp");
}

TEST(BatchRunner, StartsANewProcessAfterSoManyCases) {
  Job job;
  job.most_in_process = 2;
  const BatchRun run("abc", {{"ab", {">a +a >b +b ."}}, {"c", {">c +c ."}}}, job);
  EXPECT_THAT(run.processes, ElementsAre("ab", "c"));
}

TEST(BatchRunner, GivesTheCasesAfterAFailureANewProcess) {
  const BatchRun run("abc",
                     {{"abc", {">a +a >b wrong -b >c -c .", os::Exited{1}}}, {"c", {">c +c ."}}});
  EXPECT_THAT(run.processes, ElementsAre("abc", "c"));
  EXPECT_EQ(run.verdicts, "pfp");
  EXPECT_EQ(run.outcomes.at("b").output.unboxed(), ">bwrong-b");
  EXPECT_THAT(run.outcomes.at("b").note, HasSubstr("Toy reports a failure"));
  EXPECT_THAT(run.faults, ElementsAre());
}

TEST(BatchRunner, LetsSkipMatchExcuseOnlyTheCaseThatPrintedIt) {
  Job job;
  job.skip_match = "absent";
  const BatchRun late("ab", {{"ab", {">a absent +a >b +b .", os::Exited{3}}}}, job);
  EXPECT_EQ(late.verdicts, "sp");
  EXPECT_THAT(late.faults, ElementsAre(HasSubstr("exited with code 3")));

  for (const int code : {0, 3}) {
    const BatchRun left("ab", {{"ab", {">a absent", os::Exited{code}}}, {"b", {">b +b ."}}}, job);
    EXPECT_EQ(left.verdicts, "sp");
    EXPECT_THAT(left.faults, ElementsAre());
  }
}

TEST(BatchRunner, LetsSkipMatchHideNoFailedAssertion) {
  Job job;
  job.skip_match = "absent";
  EXPECT_EQ(BatchRun("a", {{"a", {">a ? absent", os::Exited{3}}}}, job).verdicts, "f");
  EXPECT_EQ(BatchRun("a", {{"a", {">a absent +a ? .", os::Exited{1}}}}, job).verdicts, "f");
}

TEST(BatchRunner, FailsTheCaseInWhichAProcessEndsAndRunsTheRestInAnother) {
  for (const os::Ending& ending :
       {crash(), os::Ending(os::TimedOut{1}), os::Ending(os::Exited{0})}) {
    const BatchRun run("abcd", {{"abcd", {">a +a >b", ending}}, {"cd", {">c +c >d +d ."}}});
    EXPECT_THAT(run.processes, ElementsAre("abcd", "cd"));
    EXPECT_EQ(run.verdicts, "pfpp") << os::describe(ending);
  }
}

TEST(BatchRunner, BisectsIfAProcessDiesWithoutSayingWhere) {
  const BatchRun run("abcd", {{"abcd", {"", crash()}},
                              {"ab", {">a +a >b +b ."}},
                              {"cd", {"", crash()}},
                              {"c", {"", crash()}},
                              {"d", {">d +d ."}}});
  EXPECT_THAT(run.processes, ElementsAre("abcd", "ab", "cd", "c", "d"));
  EXPECT_EQ(run.verdicts, "ppfp");
  EXPECT_THAT(run.outcomes.at("c").note, HasSubstr("SIGSEGV"));
}

TEST(BatchRunner, FailsEveryCaseOfAProgramThatExitsWithoutRunningAny) {
  EXPECT_EQ(BatchRun("ab", {{"ab", {""}}, {"a", {""}}, {"b", {""}}}).verdicts, "ff");
}

TEST(BatchRunner, FailsACaseThatTheFrameworkLeftOut) {
  const BatchRun run("ab", {{"ab", {">a +a ."}}});
  EXPECT_EQ(run.verdicts, "pf");
  EXPECT_THAT(run.outcomes.at("b").note, HasSubstr("did not run it"));
}

TEST(BatchRunner, RunsTheRestInAnotherProcessIfTheFrameworkStopsAtAFailure) {
  const BatchRun run("abc", {{"abc", {">a -a .", os::Exited{1}}}, {"bc", {">b +b >c +c ."}}});
  EXPECT_EQ(run.verdicts, "fpp");
  EXPECT_THAT(run.faults, ElementsAre());
}

TEST(BatchRunner, NamesACaseThatFailedWithoutBeingAskedFor) {
  EXPECT_THAT(BatchRun("a", {{"a", {">a +a >z -z .", os::Exited{1}}}}).outcomes.at("a").note,
              HasSubstr("also ran 'z'"));
  EXPECT_THAT(BatchRun("ab", {{"ab", {">a +a >b +b >z", crash()}}}).faults,
              ElementsAre(HasSubstr("also ran 'z'")));
}

TEST(BatchRunner, LetsNoOtherCaseSkipACaseOrMeetItsExpectedFailure) {
  EXPECT_EQ(BatchRun("a", {{"a", {">z", os::Exited{77}}}}).verdicts, "f");
  Job job;
  job.xfail.emplace();
  EXPECT_EQ(BatchRun("a", {{"a", {">a +a >z -z .", os::Exited{1}}}}, job).verdicts, "f");
}

TEST(BatchRunner, FailsAnIdThatBothPassedAndFailed) {
  EXPECT_EQ(BatchRun("ab", {{"ab", {">a -a >a +a >b +b >b -b .", os::Exited{1}}},
                            {"b", {">b +b >b -b .", os::Exited{1}}}})
                .verdicts,
            "ff");
}

TEST(BatchRunner, ReportsAFaultAfterTheLastCase) {
  EXPECT_THAT(BatchRun("ab", {{"ab", {">a +a >b +b .", crash()}}}).faults,
              ElementsAre(HasSubstr("SIGSEGV")));
  EXPECT_THAT(BatchRun("ab", {{"ab", {">a +a >b +b"}}}).faults,
              ElementsAre(HasSubstr("before Toy had finished")));
}

TEST(BatchRunner, ReportsEachCaseAsItEndsButTheLastOnlyAfterAnyFault) {
  EXPECT_THAT(BatchRun("abc", {{"abc", {">a +a >b +b >c +c", crash()}}}).story,
              ElementsAre("a passed", "b passed", "exit", "fault", "c passed"));
}

TEST(BatchRunner, AmendsACaseBeforeItReportsTheLast) {
  const BatchRun run("abc", {{"abc", {">c why +c >b +b >a +a !c .", os::Exited{1}}}});
  EXPECT_THAT(run.story, ElementsAre("c passed", "b passed", "exit", "c failed", "a passed"));
  EXPECT_EQ(run.outcomes.at("c").output.unboxed(), ">cwhy+c");
}

TEST(BatchRunner, ReportsACrashAfterTheLastCaseEvenIfACaseFailed) {
  EXPECT_THAT(BatchRun("ab", {{"ab", {">a +a >b -b", crash()}}}).faults,
              ElementsAre(HasSubstr("SIGSEGV")));
}

TEST(BatchRunner, BlamesTheProcessEvenIfOnlyOneCaseOfTheBatchWasLeftForIt) {
  const BatchRun run("ab", {{"ab", {">a", crash()}}, {"b", {">b +b", crash()}}});
  EXPECT_EQ(run.verdicts, "fp");
  EXPECT_THAT(run.faults, ElementsAre(HasSubstr("SIGSEGV")));
}

TEST(BatchRunner, BlamesSuchAFaultOnACaseThatRanAlone) {
  EXPECT_EQ(BatchRun("a", {{"a", {">a +a .", crash()}}}).verdicts, "f");
  EXPECT_EQ(BatchRun("a", {{"a", {">a +a"}}}).verdicts, "f");
}

TEST(BatchRunner, HoldsEachCaseToThePatternsByItsOwnOutput) {
  Job job;
  job.pass_match = "GOOD";
  job.fail_match = "NaN";
  EXPECT_EQ(
      BatchRun("abc", {{"abc", {">a GOOD +a >b +b >c GOOD NaN +c ."}}, {"c", {">c GOOD NaN +c ."}}},
               job)
          .verdicts,
      "pff");
}

TEST(BatchRunner, RestartsTheClockOnlyWhenACaseBeginsOrEnds) {
  EXPECT_EQ(BatchRun("ab", {{"ab", {">a still here +a >b +b ."}}}).clock_restarts, 4U);
}

}  // namespace
}  // namespace gpu_sharding
