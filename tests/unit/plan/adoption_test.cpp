#include "base/hash.h"
#include "planned.h"
#include "support.h"

namespace gpu_sharding {
namespace {

Manifest adopting(Strings calls, ProjectTests tests) {
  calls.insert(calls.begin(), "adopt|all");
  Manifest manifest = manifest_of(calls);
  manifest.tests = std::make_shared<const ProjectTests>(std::move(tests));
  return manifest;
}

ProjectTest numbered_test(size_t number) {
  ProjectTest test{cat("t", number), {cat("/bin/p", number % 7)}, "/build", 0};
  test.place = cat("d", number % 3);
  return test;
}

/// Returns the levels and the shard of each case, by its name.
std::map<std::string, std::pair<LevelSet, uint32_t>> places_in(const Plan& plan) {
  std::map<std::string, std::pair<LevelSet, uint32_t>> places;
  for (const MatrixPlan& part : plan.matrices) {
    for_each_case(
        plan, part, [](const CasePlan&) { return true; },
        [&](const Case& current, const CasePlan& planned) {
          places[current.name()] = {planned.levels, planned.shard};
        });
  }
  return places;
}

TEST(Adoption, TestsThatDependOnEachOtherShareTheirPlaceInAnyOrderOfDiscovery) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    ProjectTests tests;
    for (size_t number = 0; number < 60; ++number) tests.push_back(numbered_test(number));
    for (size_t link = 0; link < 15; ++link)
      tests[random.below(60)].properties.emplace_back("DEPENDS", cat("t", random.below(70)));
    const Strings rules = {"level|all|L0|RATIO|0.2", "level|all|L1|FILTER|program == 'p1'"};
    const Planned planned(adopting(rules, tests), {{"SHARD", "all/4"}});
    const auto places = places_in(planned.plan);
    for (const ProjectTest& test : tests) {
      for (const std::string& other : test.listed("DEPENDS"))
        EXPECT_EQ(places.at(test.name), places.at(places.count(other) == 0 ? test.name : other));
    }
    std::reverse(tests.begin(), tests.end());
    EXPECT_EQ(places_in(Planned(adopting(rules, tests), {{"SHARD", "all/4"}}).plan), places);
  }
}

TEST(Adoption, ABudgetPaysForAllTheTestsOfATie) {
  ProjectTests tests;
  for (size_t number = 0; number < 30; ++number) {
    tests.push_back(numbered_test(number));
    if (number % 3 != 0) tests.back().properties.emplace_back("DEPENDS", cat("t", number - 1));
  }
  const Planned planned(adopting({"level|all|L0|BUDGET|10"}, tests), {});
  const auto places = places_in(planned.plan);
  EXPECT_EQ(std::count_if(places.begin(), places.end(),
                          [](const auto& entry) { return (entry.second.first & 1U) != 0; }),
            9);
}

TEST(Adoption, EachOfSeveralTestsOfOneNameGetsACaseNameThatNoTestHas) {
  ProjectTests tests;
  for (const char* name : {"a", "a (2)", "a", "a", "b\xff", "b?"})
    tests.push_back({name, {"p"}, "/build", 0});
  Strings names;
  for (const auto& [name, place] : places_in(Planned(adopting({}, tests), {}).plan))
    names.push_back(name);
  EXPECT_EQ(names, (Strings{"a", "a (2)", "a (3)", "a (4)", "b?", "b? (2)"}));
}

TEST(Adoption, AnInstalledManifestKeepsEveryTestWhole) {
  ProjectTest test{"a;b\n",
                   {cat(kTreeToken, "/p"), "", "x y"},
                   std::string(kTreeToken),
                   0,
                   {{"WILL_FAIL", "ON"}, {"LABELS", "["}}};
  Manifest manifest = adopting({}, {test});
  manifest.binary_dir = kTreeToken;
  const Manifest read = parse_manifest(manifest_to_text(manifest), "/top");
  ASSERT_TRUE(read.tests && read.tests->size() == 1);
  const ProjectTest& kept = read.tests->front();
  EXPECT_EQ(std::tie(kept.name, kept.properties), std::tie(test.name, test.properties));
  EXPECT_EQ(kept.command, (Strings{"/top/p", "", "x y"}));
}

TEST(Group, AnyRatioTakesExactlyItsShareOfAllMembersTogether) {
  Strings calls = {"group|g|MATCHING|^m", "add_matrix|other|COMMAND|p"};
  for (int size = 1; size <= 9; ++size) {
    calls.push_back(cat("add_matrix|m", size, "|COMMAND|p"));
    calls.push_back(cat("param|m", size, "|a|VALUES|1..", size));
    if (size % 2 == 0) calls.push_back(cat("param|m", size, "|b|VALUES|1..3"));
  }
  // The members have 25 + 3 * 20 cases.
  for (const auto& [ratio, expected] :
       {std::pair("0.01", 1), {"0.1", 9}, {"0.5", 43}, {"0.99", 85}}) {
    Strings all = calls;
    all.push_back(cat("level|g|L0|RATIO|", ratio));
    int picked = 0;
    for (const auto& [name, place] : places_in(Planned(manifest_of(all), {}).plan))
      picked += name != "other" && (place.first & 1U) != 0 ? 1 : 0;
    EXPECT_EQ(picked, expected) << ratio;
  }
}

}  // namespace
}  // namespace gpu_sharding
