#include "harness/gtest/filter.h"
#include "harness/gtest/reader.h"
#include "launch/process_log.h"
#include "os/files.h"
#include "support.h"

namespace gpu_sharding {
namespace {

constexpr std::string_view kOutput =
    "[ RUN      ] S.a\n"
    "[       OK ] S.ab (1 ms)\n"
    "no line end[  FAILED  ] S.a, where GetParam() = 4 (250 ms)\n"
    "[  FAILED  ] S: SetUpTestSuite or TearDownTestSuite\n"
    "[ RUN      ] T.b\n";

TEST(GtestReader, FollowsTheOutputHoweverItIsCutIntoPieces) {
  const Batch batch = {{"a", "S.a"}, {"b", "T.b"}};
  for (size_t cut = 0; cut <= kOutput.size(); ++cut) {
    ProcessLog log(std::make_unique<GtestReader>(batch, "/nonexistent"));
    log.add_output(kOutput.substr(0, cut));
    log.add_output(kOutput.substr(cut));
    log.finish();
    ASSERT_NE(log.outcome_of("S.a"), nullptr) << cut;
    EXPECT_EQ(log.outcome_of("S.a")->verdict, Verdict::Failed);
    EXPECT_EQ(log.outcome_of("S.a")->seconds, 0.25);
    EXPECT_EQ(log.output_of("S.a"), kOutput.substr(0, kOutput.find("[  FAILED  ] S:")));
    EXPECT_TRUE(log.has_failed_group("S.a") && !log.has_failed_group("T.b"));
    EXPECT_TRUE(log.is_running("T.b") && !log.is_complete());
  }
}

TEST(GtestReader, BelievesTheReportRatherThanTheOutput) {
  const os::TemporaryFolder folder;
  const std::string report = folder.path() + "/report.json";
  os::write_file(report, R"({"testsuites": [{"name": "S", "testsuite": [
      {"name": "a", "status": "RUN", "failures": []}, {"name": "b", "status": "NOTRUN"}]}]})");
  const Batch batch = {{"a", "S.a"}, {"b", "S.b"}};
  ProcessLog log(std::make_unique<GtestReader>(batch, report));
  log.add_output("[ RUN      ] S.a\n[       OK ] S.a\n[ RUN      ] S.b\n[       OK ] S.b\n");
  log.finish();
  ASSERT_NE(log.outcome_of("S.a"), nullptr);
  EXPECT_EQ(log.outcome_of("S.a")->verdict, Verdict::Failed);
  EXPECT_EQ(log.outcome_of("S.b"), nullptr);
}

TEST(GtestFilter, AsksForAWholeSuiteOnlyIfTheBatchHasAllOfIt) {
  EXPECT_EQ(gtest_filter({{"", "S.a", 2}, {"", "S.b", 2}, {"", "T.x-y", 2}}), "S.*:T.x?y");
}

}  // namespace
}  // namespace gpu_sharding
