#include "base/regex.h"
#include "ctest/lineup.h"
#include "ctest/tests.h"
#include "os/files.h"
#include "planned.h"
#include "support.h"

namespace gpu_sharding {
namespace {

using ::testing::StartsWith;

/// Answers as a CTest with these `-L`, `-LE`, `-R` and `-E` would, and counts the names it sees.
Asker pretended_ctest(const Strings& arguments, size_t& names_asked) {
  return [arguments, &names_asked](const Question& question) {
    std::vector<ListedTest> listed;
    for (size_t number = 0; number < question.stand_ins.size(); ++number) {
      const StandIn& test = question.stand_ins[number];
      bool passes = true;
      for (size_t at = 0; at + 1 < arguments.size(); at += 2) {
        const Regex regex(arguments[at + 1]);
        const Strings texts = starts_with(arguments[at], "-L") ? *test.labels : Strings{test.name};
        const bool is_found = std::any_of(texts.begin(), texts.end(),
                                          [&](const auto& text) { return regex.search(text); });
        passes = passes && is_found != ends_with(arguments[at], "E");
      }
      if (passes) listed.push_back({test.name, number});
    }
    names_asked += question.stand_ins.size();
    return listed;
  };
}

/// What one `ctest` makes of some declarations.
struct Start {
  Start(const Strings& calls, const SettingTexts& settings, const std::string& arguments,
        const Discovery& discovery = {})
      : planned(manifest_of(calls), settings, discovery),
        run{read_invocation(split_words("ctest " + arguments)),
            "/build",
            true,
            "",
            folder.path(),
            0,
            "/build",
            false,
            true},
        filters(run.invocation, pretended_ctest(run.invocation.filter_arguments, names_asked)),
        lineup(line_up(planned.plan, planned.manifest, run, filters)) {
    const std::vector<bool> selected = filters.select(stand_ins_for(lineup.tests));
    for (size_t at = 0; at < selected.size(); ++at) {
      if (!selected[at] || lineup.tests[at].disabled) continue;
      tests.push_back(lineup.tests[at].name);
      Strings members;
      for (const auto& [matrix, number] : lineup.tests[at].members)
        members.push_back(
            Case(*planned.plan.matrices[matrix].set, planned.plan.machine, number).name());
      batches.push_back(join(members, " "));
    }
    for (const Roster::Matrix& matrix : roster_of(lineup.selection, lineup.own, "").matrices)
      matrix.for_each_planned(
          [&](size_t at, uint32_t) { expected.push_back(matrix.case_name(at)); });
  }

  Strings alarms() const { return lineup.alarms; }

  os::TemporaryFolder folder;
  Planned planned;
  CTestRun run;
  size_t names_asked = 0;
  Filters filters;
  Lineup lineup;
  Strings tests;     ///< The tests that CTest will run.
  Strings batches;   ///< The cases of each of those tests.
  Strings expected;  ///< The cases that the roster plans.
};

/// L0 has the case i=1, L1 has none, and L2 has all four.
Strings four_cases() {
  return {"add_matrix|m|COMMAND|x", "param|m|i|VALUES|1..4", "level|m|L0|RATIO|1|FILTER|i == 1",
          "level|m|L1|RATIO|0", "level|m|L2|RATIO|1"};
}

TEST(Selection, GivesCTestAndTheRosterTheSameCases) {
  const std::map<std::string, Strings> rows = {{"-L L0", {"m/i=1"}},
                                               {"-LE L0 -E 3", {"m/i=2", "m/i=4"}},
                                               {"-L L2 -R [23]", {"m/i=2", "m/i=3"}}};
  for (const auto& [arguments, cases] : rows) {
    const Start start(four_cases(), {}, arguments);
    EXPECT_EQ(start.tests, cases) << arguments;
    EXPECT_EQ(start.expected, cases) << arguments;
  }
}

TEST(Selection, ExpectsTheOtherShardsCasesToo) {
  const Start first(four_cases(), {{"SHARD", "1/2"}}, "-L L2");
  const Start second(four_cases(), {{"SHARD", "all/2"}}, "-L L2 -L shard_2_of_2");
  EXPECT_EQ(first.tests.size(), 2U);
  EXPECT_EQ(second.tests.size(), 2U);
  EXPECT_EQ(first.expected.size(), 4U);
  EXPECT_EQ(first.expected, second.expected);
  EXPECT_THAT(second.lineup.selection.shards, ElementsAre(1));
}

TEST(Selection, ExpectsEveryCaseIfTheFiltersAreUnknown) {
  EXPECT_EQ(Start(four_cases(), {}, "-S script").expected.size(), 4U);
}

TEST(Selection, AsksAboutLabelsOnceAndSparesNamesThatCannotMatch) {
  const Strings calls = {"add_matrix|m|COMMAND|x", "param|m|i|VALUES|1..20000"};
  const Start by_label(calls, {}, "-LE L2 -R ^none --no-tests=ignore");
  EXPECT_EQ(by_label.names_asked, 0U);
  const Start by_name(calls, {}, "-R ^m/i=1777$");
  EXPECT_THAT(by_name.tests, ElementsAre("m/i=1777"));
  EXPECT_LT(by_name.names_asked, 20U);
  EXPECT_THAT(Start(calls, {}, "-R ^m/i=17777?$").tests, ElementsAre("m/i=1777", "m/i=17777"));
  EXPECT_LT(Start(calls, {{"SHARD", "1/100"}}, "-L L2").names_asked, 5U);
}

TEST(Roster, GrowsWithItsOwnShardAndNotWithTheRun) {
  const Strings calls = {"add_matrix|m|COMMAND|x", "param|m|i|VALUES|1..20000"};
  EXPECT_LE(Start(calls, {{"SHARD", "7/2000"}}, "").expected.size(), 125U);
}

TEST(Guards, FailAnEmptyLevelOnlyIfItIsAskedFor) {
  EXPECT_THAT(Start(four_cases(), {}, "-L L1").alarms(),
              ElementsAre(HasSubstr("No case of level L1")));
  EXPECT_THAT(Start(four_cases(), {}, "-L L0").alarms(), ElementsAre());
  EXPECT_THAT(Start(four_cases(), {{"IF_EMPTY", "skip"}}, "-L L1").alarms(), ElementsAre());
}

TEST(Guards, PassAShardThatHasNoCaseOfASmallLevel) {
  Strings tests;
  for (const char* shard : {"1/2", "2/2"}) {
    const Start start(four_cases(), {{"SHARD", shard}}, "-L L0");
    EXPECT_THAT(start.alarms(), ElementsAre());
    tests.insert(tests.end(), start.tests.begin(), start.tests.end());
  }
  EXPECT_THAT(tests, ::testing::UnorderedElementsAre("m/i=1", HasSubstr("empty_shard")));
}

TEST(Guards, FailAMachineWithoutADeviceWhateverTheFilters) {
  const SettingTexts no_device = {{"TARGET_CC", ""}};
  EXPECT_THAT(Start(four_cases(), no_device, "-L L0").alarms(),
              ElementsAre(StartsWith("No usable device")));
  EXPECT_THAT(error_of([&] { Start(four_cases(), no_device, "-R i=1"); }),
              StartsWith("No usable device"));
}

Strings batched(Strings calls, const std::string& arguments) {
  Discovery discovery;
  discovery.list_cases = [](const Harness&, const Lister&) {
    Listing listing;
    for (const char* name : {"a", "b", "c", "d", "e"})
      listing.push_back({cat("S.", name), "S", {"S", name, "", ""}});
    return listing;
  };
  calls.insert(calls.begin(), "add_gtests|g|TARGET|program|BATCH|3");
  return Start(calls, {}, arguments, discovery).batches;
}

TEST(Batches, HoldAtMostTheStatedNumberOfCases) {
  EXPECT_THAT(batched({}, ""), ElementsAre("g/S.a g/S.b g/S.c", "g/S.d g/S.e"));
}

TEST(Batches, NeverMixCasesOfDifferentLevels) {
  const Strings level = {"level|g|L0|RATIO|1|FILTER|name in ('a', 'e')"};
  EXPECT_THAT(batched(level, "-L L0"), ElementsAre("g/S.a g/S.e"));
}

TEST(Batches, KeepOnlyTheCasesThatNameFiltersLetThrough) {
  EXPECT_THAT(batched({}, "-E S.b"), ElementsAre("g/S.a g/S.c", "g/S.d g/S.e"));
  EXPECT_THAT(batched({}, "-R S.[bc]$"), ElementsAre("g/S.b", "g/S.c"));
}

}  // namespace
}  // namespace gpu_sharding
