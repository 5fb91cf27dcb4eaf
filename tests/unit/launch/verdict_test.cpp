#include "launch/verdict.h"

#include "job/arguments.h"
#include "support.h"

namespace gpu_sharding {
namespace {

/// Returns the verdicts' first letters for exit codes 0, 1, 77 and 127, SIGSEGV, a timeout and a
/// missing program.
std::string verdicts(Strings options, std::string_view output = "") {
  options.insert(options.end(), {"--", "program"});
  const Job job = job_from_arguments(job_to_arguments(job_from_arguments(options)));
  const std::vector<os::Ending> endings = {os::Exited{0},
                                           os::Exited{1},
                                           os::Exited{77},
                                           os::Exited{127},
                                           os::Signalled{"SIGSEGV"},
                                           os::TimedOut{1},
                                           os::NotStarted{"gone"}};
  PatternSearch search(job);
  search.add(output);
  const PatternsFound found = search.finish();
  std::string letters;
  for (const os::Ending& ending : endings)
    letters += verdict_name(judge_run(job, {{ending, found}}).verdict)[0];
  return letters;
}

TEST(Verdict, OnlyExitCodeZeroPasses) {
  EXPECT_EQ(verdicts({}), "pfsffff");
  EXPECT_EQ(verdicts({"--skip-code=1"}), "psfffff");
}

TEST(Verdict, PatternsCanFailARunButNeverRescueIt) {
  EXPECT_EQ(verdicts({"--pass-match=OK"}, "OK"), "pfsffff");
  EXPECT_EQ(verdicts({"--pass-match=OK"}, "no"), "ffsffff");
  EXPECT_EQ(verdicts({"--pass-match=OK", "--fail-match=NaN"}, "OK NaN"), "fffffff");
}

TEST(Verdict, FailMatchBeatsTheSkipCodeAndCTestsOwnPatternDoesNot) {
  EXPECT_EQ(verdicts({"--fail-match=NaN"}, "NaN"), "fffffff");
  EXPECT_EQ(verdicts({"--fail-match=NaN"}, "fine"), "pfsffff");
  EXPECT_EQ(verdicts({"--fail-expression=NaN"}, "NaN"), "ffsffff");
}

TEST(ExpressionSearch, ReadsLinesAsCTestDoesHoweverTheyAreCut) {
  const Strings patterns = {"never", "^a\rb\nc\nd\n$"};
  const std::string output("a\rb\r\r\nc\0d", 9);
  ExpressionSearch search(patterns);
  for (size_t cut = 0; cut <= output.size(); ++cut) {
    search.restart();
    search.add(output.substr(0, cut));
    search.add(output.substr(cut));
    EXPECT_EQ(search.finish(), patterns[1]) << cut;
  }
}

TEST(Verdict, AnExpectedFailureMustRunAndFailInTheStatedWay) {
  EXPECT_EQ(verdicts({"--xfail=bug"}), "pxsfxff");
  EXPECT_EQ(verdicts({"--xfail=bug", "--xfail-strict"}), "fxsfxff");
  EXPECT_EQ(verdicts({"--xfail=bug", "--xfail-code=127"}), "pfsxfff");
  EXPECT_EQ(verdicts({"--xfail=bug", "--xfail-signal=SIGSEGV"}), "pfsfxff");
  EXPECT_EQ(verdicts({"--xfail=bug", "--xfail-match=boom"}, "boom"), "pxsfxff");
  EXPECT_EQ(verdicts({"--xfail=bug", "--xfail-match=boom"}, "bang"), "pfsffff");
  EXPECT_EQ(verdicts({"--xfail=bug", "--pass-match=OK"}), "xxsfxff");
}

TEST(Verdict, AFixtureSetUpCannotSkip) {
  EXPECT_EQ(verdicts({"--fixture-setup"}), "pffffff");
}

}  // namespace
}  // namespace gpu_sharding
