#include "results/merged.h"
#include "support.h"

namespace gpu_sharding {
namespace {

using Purpose = JournalHeader::Purpose;

/// The journals of a matrix `m`, whose cases `m/a` and `m/b` are in the first of two shards, and
/// `m/c` in the second.
class MergeRules : public ::testing::Test {
 protected:
  /// Adds a start of CTest and returns its header. `attempts` has a letter for the case and a sign
  /// for each attempt: `a+` passed, `a-` failed and `a?` skipped itself.
  JournalHeader& start(uint32_t shard, const std::string& attempts,
                       Purpose purpose = Purpose::First, const std::string& device = "H100") {
    const auto header = std::make_shared<JournalHeader>();
    header->id = cat(journals_.size());
    header->began = static_cast<double>(journals_.size());
    header->purpose = purpose;
    header->shard_count = 2;
    header->shards = {shard};
    header->selection = "usual";
    header->device_kinds = {device};
    Journal journal{"results/" + header->id, header, roster()};
    const std::map<char, Verdict> verdicts = {
        {'+', Verdict::Passed}, {'-', Verdict::Failed}, {'?', Verdict::Skipped}};
    for (const std::string& word : split_words(attempts)) {
      Attempt attempt{"m/" + word.substr(0, 1), {verdicts.at(word[1])}};
      attempt.began = header->began + static_cast<double>(journal.attempts.size()) / 100;
      attempt.circumstances = std::make_shared<Circumstances>(Circumstances{"", device});
      attempt.start = header.get();
      journal.attempts.push_back(attempt);
    }
    journals_.push_back(journal);
    return *header;
  }

  /// Returns the first letter of each case's verdict, and then the checks that fail. Without a
  /// name, it merges what it takes for the latest run.
  std::string merged(const std::optional<std::string>& name = {}) const {
    FoundJournals found;
    for (const Journal& journal : journals_) {
      found.files.push_back({journal.path, *journal.header});
    }
    const auto read = [&](const JournalFile& file) {
      return journals_.at(std::stoul(file.header.id));
    };
    return summary(choose_run(found, {"results"}, name, read));
  }

  /// Does the same as if all the journals were known to be of one run.
  std::string merged_all() const { return summary({std::nullopt, journals_}); }

  Journal& last_journal() { return journals_.back(); }

 private:
  static std::shared_ptr<const Roster> roster() {
    const Roster::InShard first{0};
    const Roster::Matrix matrix{"m",
                                "m",
                                false,
                                {{{"/a", "/b", "/c"}, {0, 1, 2}}},
                                {},
                                {0, 1, 2},
                                {first, first, Roster::InShard{1}}};
    return std::make_shared<Roster>(Roster{{0, 1}, {matrix}, {}});
  }

  static std::string summary(const gpu_sharding::Run& run) {
    Strings lanes;
    for (const Lane& lane : merge_run(run).lanes) {
      std::string& text = lanes.emplace_back();
      for (const MergedCase& entry : lane.cases) text += final_verdict_name(entry.verdict())[0];
      for (const FailedCheck& failed : lane.failed_checks) text += " " + check_name(failed.check);
    }
    return join(lanes, "; ");
  }

  std::vector<Journal> journals_;
};

TEST_F(MergeRules, ARunPassesOnceEveryShardHasRunItsCases) {
  start(0, "a+ b?");
  EXPECT_EQ(merged(), "psm missing_shard missing");
  start(1, "c+");
  EXPECT_EQ(merged(), "psp");
}

TEST_F(MergeRules, ARunInWhichEveryCaseSkipsItselfFails) {
  start(0, "a? b?");
  start(1, "c?");
  EXPECT_EQ(merged(), "sss nothing_tested");
}

TEST_F(MergeRules, DamageAlarmsAndOtherPlansFailARunWhoseCasesAllPassed) {
  start(0, "a+ b+").alarms = {"No usable device"};
  start(1, "c+").selection = "other";
  last_journal().damage = {"a torn line"};
  EXPECT_EQ(merged(), "ppp damaged plans_differ alarm");
}

TEST_F(MergeRules, AFailureOfACaseThatWasNotPlannedCounts) {
  start(0, "a+ b+");
  start(1, "c+ x-");
  EXPECT_EQ(merged(), "pppf failed");
}

TEST_F(MergeRules, APassDoesNotEraseAFailureUnlessItIsARerun) {
  start(0, "a+ b-");
  start(1, "c+");
  start(0, "a+ b+");
  EXPECT_EQ(merged_all(), "rfp repeated failed");
}

TEST_F(MergeRules, ARerunOfAShardReplacesAllOfIt) {
  start(0, "a+ b-");
  start(1, "c+");
  start(0, "b+", Purpose::RerunShards);
  EXPECT_EQ(merged(), "mpp missing");
  start(0, "a+ b+", Purpose::RerunShards);
  EXPECT_EQ(merged(), "ppp");
}

TEST_F(MergeRules, AFailureStandsUntilARerunPassesOnTheSameDeviceAndWrapper) {
  start(0, "a+ b-");
  start(1, "c+");
  start(0, "b?", Purpose::RerunCases);
  EXPECT_EQ(merged(), "pfp failed");
  start(0, "b+", Purpose::RerunCases, "A100");
  EXPECT_EQ(merged(), "pfp failed");
  start(0, "b+", Purpose::RerunCases).wrapper = "valgrind";
  EXPECT_EQ(merged(), "pfp failed");
  start(0, "b+", Purpose::RerunCases);
  EXPECT_EQ(merged(), "ppp");
}

TEST_F(MergeRules, WithinAStartTheLastAttemptCountsUnlessItIsACopy) {
  start(0, "a- a+ b+ b-");
  start(1, "c+");
  last_journal().attempts.push_back(last_journal().attempts.back());
  EXPECT_EQ(merged(), "pfr repeated failed");
}

TEST_F(MergeRules, InVersion1OnlyAStartThatRepeatsRunsACaseTwice) {
  JournalHeader& repeating = start(0, "a- a+ b+");
  repeating.version = 1;
  repeating.repeats = true;
  start(1, "c+ c+").version = 1;
  EXPECT_EQ(merged(), "ppr repeated");
}

TEST_F(MergeRules, UnlikeMachinesAreOneLaneOnlyIfTogetherTheyRunThePlanOnce) {
  start(0, "a+ b+", Purpose::First, "A100");
  start(1, "c+");
  EXPECT_EQ(merged_all(), "ppp");
  start(0, "a+ b+");
  EXPECT_EQ(merged_all(), "ppm missing_shard missing; ppp");
}

TEST_F(MergeRules, AFaultStandsUntilAllItsCasesHaveRunAgain) {
  start(0, "a+ b+");
  last_journal().faults = {{"batch", {"m/a", "m/b"}, "a crash", 0.5}};
  start(1, "c+");
  start(0, "a+", Purpose::RerunCases);
  EXPECT_EQ(merged(), "ppp fault");
  start(0, "b+", Purpose::RerunCases);
  EXPECT_EQ(merged(), "ppp");
}

TEST_F(MergeRules, ARerunOfOneOfTwoBuildsThatShareANameLeavesTheOtherStanding) {
  for (const auto& [attempts, build] :
       {std::pair("a- b+", "one"), {"a+ b+", "two"}, {"a+ b+", "two"}}) {
    JournalHeader& header = start(0, attempts, Purpose::RerunShards);
    header.programs = header.tree = build;
    header.retry = header.id == "2" ? 2 : 1;
  }
  start(1, "c+");
  EXPECT_EQ(merged_all(), "frp repeated failed");
}

TEST_F(MergeRules, AnOlderRunNeverFillsTheGapOfALostShard) {
  start(0, "a+ b+");
  start(1, "c+");
  start(0, "a+ b+");
  EXPECT_EQ(merged(), "ppm missing_shard missing");
}

TEST_F(MergeRules, ShardsOfDifferentBuildsOnOneHostAreDifferentRuns) {
  start(0, "a+ b+").build = "old";
  start(1, "c+").build = "new";
  EXPECT_EQ(merged(), "mmp missing_shard missing");
}

TEST_F(MergeRules, InANamedRunOnlyAShardThatWentWrongMayStartAgain) {
  start(0, "a+ b-").run = "nightly";
  start(1, "c+").run = "nightly";
  start(0, "a+ b+").run = "nightly";
  EXPECT_EQ(merged(), "ppp");
  start(1, "c+").run = "nightly";
  EXPECT_EQ(merged(), "ppr repeated");
}

TEST_F(MergeRules, ANameChoosesAnOlderRun) {
  start(0, "a- b+").run = "monday";
  start(1, "c+").run = "monday";
  start(0, "a+ b+").run = "tuesday";
  EXPECT_EQ(merged("monday"), "fpp failed");
  EXPECT_THAT(error_of([&] { merged("mondy"); }), HasSubstr("monday"));
}

TEST(Merge, TakesAThousandShardsThatWereAllRetried) {
  constexpr uint32_t kShards = 1000;
  gpu_sharding::Run run{"nightly", {}};
  for (const Verdict verdict : {Verdict::Failed, Verdict::Passed}) {
    for (uint32_t shard = 0; shard < kShards; ++shard) {
      const auto start = std::make_shared<JournalHeader>();
      start->run = start->selection = "nightly";
      start->began = static_cast<double>(run.journals.size());
      start->shard_count = kShards;
      start->shards = {shard};
      Journal journal{"", start};
      Roster::Matrix matrix{"m", "m", false, {{}}};
      for (uint32_t row = 0; row < 10; ++row) {
        matrix.axes[0].labels.push_back(cat("/", shard, "/", row));
        matrix.axes[0].positions.push_back(shard * 10 + row);
        matrix.add_case({row}, Roster::InShard{shard});
        journal.attempts.push_back({matrix.case_name(row), {verdict}, start->began});
        journal.attempts.back().start = start.get();
      }
      journal.roster = std::make_shared<Roster>(Roster{{shard}, {matrix}, {}});
      run.journals.push_back(journal);
    }
  }
  const Merged merged = merge_run(run);
  EXPECT_TRUE(merged.passes());
  EXPECT_EQ(merged.lanes.at(0).rerun_shards.size(), kShards);
  EXPECT_EQ(merged.lanes.at(0).cases.at(9999).name, "m/999/9");
}

}  // namespace
}  // namespace gpu_sharding
