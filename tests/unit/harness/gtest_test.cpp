#include "harness/gtest/filter.h"
#include "harness/gtest/listing.h"
#include "harness/gtest/reader.h"
#include "harness/gtest/report.h"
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
  const Job job;
  const Batch batch = {{"a", "S.a"}, {"b", "T.b"}};
  for (size_t cut = 0; cut <= kOutput.size(); ++cut) {
    ProcessLog log(job, batch, std::make_unique<GtestReader>(batch, "/nonexistent"));
    log.add_output(kOutput.substr(0, cut));
    log.add_output(kOutput.substr(cut));
    log.finish();
    ASSERT_NE(log.outcome_of("S.a"), nullptr) << cut;
    EXPECT_EQ(log.outcome_of("S.a")->verdict, Verdict::Failed);
    EXPECT_EQ(log.outcome_of("S.a")->seconds, 0.25);
    EXPECT_EQ(log.output_of("S.a")->excerpt, kOutput.substr(0, kOutput.find("[  FAILED  ] S:")));
    EXPECT_TRUE(log.has_failed_group("S.a") && !log.has_failed_group("T.b"));
    EXPECT_TRUE(log.is_running("T.b") && !log.is_complete());
  }
}

TEST(GtestReader, BelievesTheReportRatherThanTheOutput) {
  const os::TemporaryFolder folder;
  const std::string report = folder.path() + "/report.json";
  os::write_file(report, R"({"testsuites": [{"name": "S", "testsuite": [
      {"name": "a", "status": "RUN", "classname": "S", "failures": []},
      {"name": "b", "status": "NOTRUN", "classname": "S"}]}]})");
  const Job job;
  const Batch batch = {{"a", "S.a"}, {"b", "S.b"}};
  ProcessLog log(job, batch, std::make_unique<GtestReader>(batch, folder.path()));
  log.add_output("[ RUN      ] S.a\n[       OK ] S.a\n[ RUN      ] S.b\n[       OK ] S.b\n");
  log.finish();
  ASSERT_NE(log.outcome_of("S.a"), nullptr);
  EXPECT_EQ(log.outcome_of("S.a")->verdict, Verdict::Failed);
  EXPECT_EQ(log.outcome_of("S.b"), nullptr);
}

TEST(GtestReader, FindsTheMarkersOfVeryLongLines) {
  Job job;
  job.fail_match = "NaN";
  const Batch batch = {{"a", "S.a"}, {"b", "S.b"}};
  ProcessLog log(job, batch, std::make_unique<GtestReader>(batch, "/nonexistent"));
  const auto print_much = [&] {
    for (int i = 0; i < 100; ++i) log.add_output(std::string(10'000, 'x'));
  };
  print_much();
  log.add_output("[ RUN      ] S.a\n");
  print_much();
  log.add_output("NaN");
  print_much();
  log.add_output("[       OK ] S.a (1 ms)\n[ RUN      ] S.b\n[  FAILED  ] S.b, where ");
  print_much();
  log.add_output(" (250 ms)\n");
  ASSERT_TRUE(log.outcome_of("S.a") != nullptr && log.outcome_of("S.b") != nullptr);
  EXPECT_EQ(log.outcome_of("S.b")->seconds, 0.25);
  EXPECT_TRUE(log.output_of("S.a")->found.fail);
  EXPECT_FALSE(log.output_of("S.b")->found.fail);
}

TEST(GtestReader, StopsTakingEndlessEventsForProgress) {
  const Job job;
  const Batch batch = {{"a", "S.a"}};
  ProcessLog log(job, batch, std::make_unique<GtestReader>(batch, "/nonexistent"));
  std::string piece;
  for (int i = 0; i < 1000; ++i) piece += "[ RUN      ] x\n[       OK ] x\n";
  int pieces = 0;
  while (pieces < 1000 && log.add_output(piece)) ++pieces;
  EXPECT_EQ(pieces, 501);
}

/// Returns `<id> <verdict>` for each case of a report, which is read byte by byte.
Strings cases_of_report(std::string_view report) {
  GtestReportReader reader;
  for (const char& c : report) reader.read({&c, 1});
  const auto finished = reader.finish();
  if (!finished) return {"unreadable"};
  Strings cases;
  for (const CaseEnded& ended : finished->cases)
    cases.push_back(ended.id + " " + verdict_name(ended.outcome.verdict));
  return cases;
}

constexpr std::string_view kReportWithProperties = R"({
  "testsuites": "x", "testsuites": [{"name": "S", "name": "x", "testsuite": "x", "testsuite": [
    {"name": "a\/\"]", "status": "RUN", "classname": "S", "result": "SKIPPED", "failures": "0",
     "status": "x", "name": "x", "classname": "x", "timestamp": "1970-01-01"},
    {"name": "b", "status": "RUN", "result": "SKIPPED", "classname": "S", "result": "COMPLETED"},
    {"name": "c", "status": "RUN", "classname": "S", "failures": "0",
     "failures": [{"failure": "}\\", "type": ""}]}]}]})";

TEST(GtestReportReader, LetsNoPropertyShadowAMember) {
  EXPECT_THAT(cases_of_report(kReportWithProperties),
              ElementsAre("S.a/\"] passed", "S.b skipped", "S.c failed"));
}

TEST(GtestReportReader, BelievesNoReportThatIsCutShort) {
  for (size_t size = 0; size < kReportWithProperties.size(); ++size)
    EXPECT_THAT(cases_of_report(kReportWithProperties.substr(0, size)), ElementsAre("unreadable"));
}

TEST(GtestListing, ReadsANameWhetherOrNotItsBytesAreEscaped) {
  const auto listed = [](std::string_view name) {
    return parse_gtest_listing(
               cat(R"({"testsuites": [{"name": "S", "testsuite": [{"name": ")", name, R"("}]}]})"))
        .at(0);
  };
  EXPECT_EQ(listed(R"(\u00C3\u00A9)").id, "S.é");
  EXPECT_EQ(listed("é").id, "S.é");
  EXPECT_EQ(listed(R"(\u00E9)").id, "S.?");
  // The test keeps the name that release 0.1.0 gave it.
  EXPECT_EQ(listed(R"(\u00C3\u00A9)").label, "S.Ã©");
}

TEST(GtestFilter, AsksForAWholeSuiteOnlyIfTheBatchHasAllOfIt) {
  EXPECT_EQ(gtest_filter({{"", "S.a", 2}, {"", "S.b", 2}, {"", "T.x-y", 2}}), "S.*:T.x?y");
}

}  // namespace
}  // namespace gpu_sharding
