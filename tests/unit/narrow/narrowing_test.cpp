#include "narrow/narrowing.h"

#include <numeric>

#include "support.h"

namespace gpu_sharding {
namespace {

using Result = Narrowing::Result;
using FailsFor = std::function<std::optional<bool>(const Assignment&)>;

/// Axes named p0, p1 and so on, whose values count from 0.
struct Grid {
  explicit Grid(const std::vector<uint32_t>& sizes) : diagrams(sizes, INT64_MAX) {
    for (const uint32_t size : sizes) {
      Value::Items values;
      for (uint32_t value = 0; value < size; ++value) values.push_back(Value::of_integer(value));
      axes.push_back({axes.size(), {{cat("p", axes.size()), values}}});
    }
  }

  /// Leaves the cases in which the first column is at most the second.
  void order_first_two() {
    valid = diagrams.branch(0, [&](uint32_t first) {
      return diagrams.branch(
          1, [&](uint32_t second) { return first <= second ? Diagrams::kYes : Diagrams::kNo; });
    });
  }

  Narrowing narrow(const Assignment& start, const FailsFor& fault, size_t most_runs = 200) {
    std::vector<uint32_t> variables(axes.size());
    std::iota(variables.begin(), variables.end(), 0);
    const Paths paths(diagrams, valid, variables);
    Trials trials(
        [&](const Assignment& values) {
          EXPECT_TRUE(paths.has(values));
          const auto fails = fault(values);
          return !fails ? Finding::Unknown : *fails ? Finding::Fails : Finding::Passes;
        },
        most_runs);
    return narrow_failure(paths, axes, start, trials);
  }

  Diagrams diagrams;
  Diagram valid = Diagrams::kYes;
  std::vector<NarrowedAxis> axes;
};

Assignment random_case(Random& random) {
  Assignment values(20);
  for (uint32_t& value : values) value = static_cast<uint32_t>(random.below(3));
  return values;
}

TEST(Narrowing, FindsEachPairAmongTwentyAxesInEighteenRunsOnAverage) {
  Grid grid(std::vector<uint32_t>(20, 3));
  Random random(0);
  size_t runs = 0;
  for (size_t b = 0; b < 20; ++b) {
    for (size_t a = 0; a < b; ++a) {
      const Assignment start = random_case(random);
      const Narrowing found = grid.narrow(
          start, [&](const Assignment& p) { return p[a] == start[a] && p[b] == start[b]; });
      ASSERT_EQ(found.result, Result::Narrowed);
      EXPECT_EQ(found.condition, cat("p", a, " == ", start[a], " and p", b, " == ", start[b]));
      Assignment smallest(20);
      std::tie(smallest[a], smallest[b]) = std::pair(start[a], start[b]);
      EXPECT_EQ(found.smallest, smallest);
      EXPECT_EQ(found.untried_values, 0U);
      runs += found.runs;
    }
  }
  EXPECT_LE(runs, 18U * 190);
}

TEST(Narrowing, WidensValuesToSetsBoundsAndRemainders) {
  const std::vector<std::pair<std::string, FailsFor>> faults = {
      {"p0 >= 377", [](auto& p) { return p[0] >= 377; }},
      {"p0 <= 613 and p2 == 1", [](auto& p) { return p[0] <= 613 && p[2] == 1; }},
      {"p0 >= 100 and p1 >= 2", [](auto& p) { return p[0] >= 100 && p[1] >= 2; }},
      {"p0 % 8 != 0", [](auto& p) { return p[0] % 8 != 0; }},
      {"p0 % 2 == 0 and p2 != 0", [](auto& p) { return p[0] % 2 == 0 && p[2] != 0; }},
      {"p0 % 3 == 2", [](auto& p) { return p[0] % 3 == 2; }},
      {"p0 >= 450 and p0 <= 520", [](auto& p) { return p[0] >= 450 && p[0] <= 520; }},
      {"p0 == 500", [](auto& p) { return p[0] == 500; }},
      {"p1 in (0,3,4)", [](auto& p) { return p[1] == 0 || p[1] == 3 || p[1] == 4; }},
      {"p1 != 5", [](auto& p) { return p[1] != 5; }},
      {"p0 >= 65 and p0 % 8 != 0", [](auto& p) { return p[0] > 64 && p[0] % 8 != 0; }},
      {"p0 >= 68 and p0 % 4 == 0", [](auto& p) { return p[0] > 64 && p[0] % 4 == 0; }},
      {"p0 % 64 != 0 and p2 == 1", [](auto& p) { return p[0] % 64 != 0 && p[2] == 1; }},
      {"p0 <= 990 and p2 == 1", [](auto& p) { return p[0] <= 990 && p[2] == 1; }},
      {"not is_pow2(p0)", [](auto& p) { return p[0] == 0 || (p[0] & (p[0] - 1)) != 0; }},
      {"true", [](auto&) { return true; }}};
  for (const auto& [condition, fault] : faults) {
    const Narrowing found = Grid({1000, 8, 3, 2}).narrow({500, 3, 1, 0}, fault);
    EXPECT_EQ(found.result, Result::Narrowed) << condition;
    EXPECT_EQ(found.condition, replace_all(condition, "p2 != 0", "p2 >= 1"));
    EXPECT_LT(found.runs, 100U) << condition;
  }
}

TEST(Narrowing, RunsOnlyValidCasesAndGoesAroundThoseThatSkip) {
  Grid grid({6, 6, 4, 4});
  grid.order_first_two();
  const Narrowing found = grid.narrow({4, 4, 2, 1}, [](const Assignment& p) {
    return p[3] == 3 ? std::nullopt : std::optional(p[0] >= 3 && p[2] == 2);
  });
  EXPECT_EQ(found.condition, "p0 >= 3 and p2 == 2");
  EXPECT_EQ(found.smallest, Assignment({3, 3, 2, 0}));
}

TEST(Narrowing, SaysSoIfTwoCausesMeetInTheCase) {
  Grid grid(std::vector<uint32_t>(20, 3));
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Assignment start = random_case(random);
    std::vector<size_t> at(20);
    std::iota(at.begin(), at.end(), 0);
    random.shuffle(at);
    if (trial % 2 == 0) at[2] = at[0];
    const FailsFor fault = [&](const Assignment& p) {
      const auto kept = [&](size_t which) { return p[at[which]] == start[at[which]]; };
      return (kept(0) && kept(1)) || (kept(2) && kept(3));
    };
    const Narrowing found = grid.narrow(start, fault);
    ASSERT_EQ(found.result, Result::SeveralCauses) << trial;
    EXPECT_EQ(fault(found.other.value()), true);
  }
}

TEST(Narrowing, NamesNoConditionForACauseThatRelatesParameters) {
  const Narrowing found =
      Grid({10, 10, 3}).narrow({6, 6, 0}, [](const Assignment& p) { return p[0] * p[1] >= 24; });
  EXPECT_EQ(found.result, Result::SeveralCauses);
  const auto large_product = [](const Assignment& p) { return p[0] + p[1] > 4; };
  EXPECT_EQ(Grid({4, 4, 3}).narrow({3, 2, 0}, large_product).result, Result::SeveralCauses);
}

TEST(Narrowing, TakesNoValueAsTriedThatOnlyASkippedCaseHad) {
  const auto skipping_if = [](bool skips, bool fails) {
    return skips ? std::nullopt : std::optional(fails);
  };
  const auto bounded = [&](const Assignment& p) {
    return skipping_if(p[0] == 3, p[1] >= 1 && p[2] <= 2);
  };
  EXPECT_EQ(Grid({4, 4, 4}).narrow({0, 1, 0}, bounded).condition, "p1 >= 1 and p2 <= 2");
  const Narrowing found = Grid({4, 4}).narrow(
      {1, 1}, [&](const Assignment& p) { return skipping_if(p[0] != 1, p[1] == 1); });
  EXPECT_EQ(found.condition, "p1 == 1");
  EXPECT_EQ(found.untried_values, 3U);
  const auto large = [&](const Assignment& p) { return skipping_if(p[1] == 0, p[0] >= 2); };
  EXPECT_EQ(Grid({4, 3, 4}).narrow({2, 2, 1}, large).smallest, Assignment({2, 1, 0}));
}

TEST(Narrowing, GivesNoListOfValuesBeforeItHasTriedThemAll) {
  const auto scattered = [](const Assignment& p) { return scramble(p[0]) % 2 == scramble(7) % 2; };
  const Narrowing found = Grid({300, 2}).narrow({7, 0}, scattered);
  EXPECT_EQ(found.result, Result::Unfinished);
  EXPECT_THAT(found.parameters, ElementsAre("p0"));
}

TEST(Narrowing, NeverNamesAWrongCauseForAFlakyCase) {
  Grid grid(std::vector<uint32_t>(20, 3));
  Random random(2);
  for (const size_t tenths : {3U, 5U, 7U, 9U}) {
    size_t flaky = 0;
    for (int trial = 0; trial < 200; ++trial) {
      const Assignment start = random_case(random);
      bool is_first = true;
      const Narrowing found = grid.narrow(start, [&](const Assignment& p) {
        return p[3] == start[3] && p[11] == start[11] &&
               (std::exchange(is_first, false) || random.below(10) < tenths);
      });
      flaky += found.result == Result::Flaky ? 1U : 0U;
      if (found.result == Result::Narrowed) {
        EXPECT_EQ(found.condition, cat("p3 == ", start[3], " and p11 == ", start[11])) << tenths;
      }
    }
    EXPECT_GE(flaky, tenths <= 5 ? 195U : 80U) << tenths;
  }
}

TEST(Narrowing, SaysSoIfTheCasePassesSkipsOrTakesTooManyRuns) {
  Grid grid({3, 3, 3});
  EXPECT_EQ(grid.narrow({0, 0, 0}, [](auto&) { return false; }).result, Result::Passes);
  EXPECT_EQ(grid.narrow({0, 0, 0}, [](auto&) { return std::nullopt; }).result, Result::Skips);
  const Narrowing cut = grid.narrow(
      {0, 0, 0}, [](auto& p) { return p[0] == 0; }, 3);
  EXPECT_EQ(cut.result, Result::Unfinished);
  EXPECT_EQ(cut.runs, 3U);
}

TEST(NarrowedAxis, DescribesATablesRowsByTheirColumns) {
  const auto words = [](const Strings& texts) {
    Value::Items values;
    for (const std::string& text : texts) values.push_back(Value::of_string(text));
    return values;
  };
  const NarrowedAxis axis(0,
                          {{"a", words({"x", "x", "y", "y"})}, {"b", words({"u", "v", "u", "v"})}});
  const auto described = [&](const std::vector<uint32_t>& failing) {
    Findings findings;
    for (uint32_t row = 0; row < 4; ++row)
      findings[row] = has(failing, row) ? Finding::Fails : Finding::Passes;
    return axis.describe(findings).text;
  };
  EXPECT_EQ(described({1, 3}), "b == 'v'");
  EXPECT_EQ(described({1}), "a == 'x' and b == 'v'");
  EXPECT_EQ(described({0, 3}), "(a, b) in (('x','u'),('y','v'))");
}

}  // namespace
}  // namespace gpu_sharding
