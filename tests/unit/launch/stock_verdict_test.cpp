#include "launch/stock_verdict.h"

#include "support.h"

namespace gpu_sharding {
namespace {

/// Returns the verdicts' first letters for exit codes 0, 1 and 77, and SIGSEGV.
std::string stock_verdicts(const StockRules& rules, std::string_view output = "") {
  std::string letters;
  for (const os::Ending& ending : std::vector<os::Ending>{
           os::Exited{0}, os::Exited{1}, os::Exited{77}, os::Signalled{"SIGSEGV"}}) {
    StockJudge judge(rules);
    judge.add(output);
    const Verdict verdict = judge.judge(ending).verdict;
    Job job;
    job.skip_code = kNoSkipCode;
    EXPECT_EQ(judge_run(job, {ProcessEnd{ending, {}, judge.rule_on(ending)}}).verdict, verdict);
    letters += verdict_name(verdict)[0];
  }
  return letters;
}

TEST(StockVerdict, NoExitCodeIsASkipUnlessTheTestNamesIt) {
  EXPECT_EQ(stock_verdicts({}), "pfff");
  EXPECT_EQ(stock_verdicts({{}, {}, {}, 77, true}), "fpsf");
}

TEST(StockVerdict, ARequiredPatternTakesThePlaceOfTheExitCode) {
  EXPECT_EQ(stock_verdicts({{"no", "o.k"}, {}, {}, {}}, "o\nk"), "pppf");
  EXPECT_EQ(stock_verdicts({{"ok"}, {}, {}, {}}, "bad"), "ffff");
  EXPECT_EQ(stock_verdicts({{"ok"}, {}, {}, {}, true}, "bad"), "pppf");
}

TEST(StockVerdict, ASkipBeatsAFailureWhichBeatsAPass) {
  EXPECT_EQ(stock_verdicts({{"a"}, {"b"}, {"c"}, {}}, "ab"), "ffff");
  EXPECT_EQ(stock_verdicts({{"a"}, {"b"}, {"c"}, {}}, "abc"), "sssf");
}

TEST(StockVerdict, APatternThatDoesNotCompileIsNeverFound) {
  EXPECT_EQ(stock_verdicts({{"("}, {}, {}, {}}, "("), "ffff");
  EXPECT_EQ(stock_verdicts({{}, {"("}, {"("}, {}}, "("), "pfff");
}

}  // namespace
}  // namespace gpu_sharding
