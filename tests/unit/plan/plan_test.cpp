#include "plan/plan.h"

#include <rapidcheck.h>

#include <numeric>
#include <set>

#include "base/hash.h"
#include "plan/sample/levels.h"
#include "plan/shard/assign.h"
#include "plan/shard/rebalance.h"
#include "planned.h"
#include "report/list.h"
#include "support.h"

namespace gpu_sharding {
namespace {

/// Checks a property on generated inputs. CMakeLists.txt fixes the seed.
template <class Property>
void check_property(const Property& property) {
  EXPECT_TRUE(rc::check(property));
}

int any_from(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

template <class Read>
auto with_plan(const Manifest& manifest, const SettingTexts& texts, const Read& read) {
  return read(Planned(manifest, texts).plan);
}

std::multiset<std::string> running(const Strings& calls, const SettingTexts& texts) {
  return with_plan(manifest_of(calls), texts, [](const Plan& plan) {
    std::multiset<std::string> names;
    for (const MatrixPlan& part : plan.matrices) {
      for_each_case(
          plan, part, [&](const CasePlan& planned) { return !plan.skip_of(planned); },
          [&](const Case& current, const CasePlan&) { names.insert(current.name()); });
    }
    return names;
  });
}

Strings any_matrix(const std::string& name) {
  Strings calls = {
      cat("add_matrix|", name, "|COMMAND|x|COST|", any_from(0, 1) == 0 ? "1" : "a * b / 7"),
      cat("param|", name, "|a|VALUES|1..", any_from(1, 9)),
      cat("param|", name, "|b|VALUES|1..", any_from(1, 5)),
      cat("invalid|", name, "|WHEN|a + b == ", any_from(2, 20))};
  for (const char* level : {"L0", "L1", "L2"}) {
    calls.push_back(cat("level|", name, "|", level, "|RATIO|", any_from(0, 100),
                        "e-2|FILTER|a * b % ", any_from(2, 9)));
  }
  return calls;
}

Strings concatenated(const std::vector<Strings>& matrices) {
  Strings calls;
  for (const Strings& matrix : matrices) calls.insert(calls.end(), matrix.begin(), matrix.end());
  return calls;
}

TEST(Shards, LoseAndRepeatNothingAtAnyLevel) {
  check_property([] {
    const Strings calls = concatenated({any_matrix("p"), any_matrix("q")});
    const int count = any_from(1, 7);
    const std::string seed = cat(any_from(-9, 9));
    const std::string level = *rc::gen::element<std::string>("", "L0", "L1", "L2");
    std::multiset<std::string> together;
    for (int shard = 1; shard <= count; ++shard) {
      together.merge(
          running(calls, {{"LEVEL", level}, {"SEED", seed}, {"SHARD", cat(shard, "/", count)}}));
    }
    RC_ASSERT(together == running(calls, {{"LEVEL", level}, {"SEED", seed}}));
  });
}

TEST(Plan, DependsOnNeitherTheBuildFolderNorTheOrderOfMatrices) {
  check_property([] {
    const std::vector<Strings> matrices = {any_matrix("p"), any_matrix("q"), any_matrix("r")};
    const auto listing = [shard = cat("all/", any_from(1, 9))](const Manifest& manifest) {
      std::string text;
      with_plan(manifest, {{"SHARD", shard}}, [&](const Plan& plan) {
        write_list_json(plan, [&](std::string_view piece) { text += piece; });
      });
      return text;
    };
    RC_ASSERT(listing(manifest_of(concatenated(matrices), "/a")) ==
              listing(manifest_of(concatenated({matrices[2], matrices[0], matrices[1]}), "/b/c")));
  });
}

/// The greatest difference between two shards of one level, for items of the given level sets.
int worst_spread(const std::vector<LevelSet>& kinds) {
  std::vector<ShardItem> items;
  for (const LevelSet levels : kinds) {
    for (int left = any_from(0, 40); left > 0; --left)
      items.push_back({scramble(items.size()), 2, levels});
  }
  const auto count = static_cast<uint32_t>(any_from(1, 16));
  const std::vector<uint32_t> shards = assign_shards(items, count);
  int worst = 0;
  for (size_t level = 0; level < 5; ++level) {
    std::vector<int> sizes(count);
    for (size_t i = 0; i < items.size(); ++i)
      sizes.at(shards[i]) += static_cast<int>(items[i].levels >> level & 1U);
    const auto [least, most] = std::minmax_element(sizes.begin(), sizes.end());
    worst = std::max(worst, *most - *least);
  }
  return worst;
}

TEST(Shards, OfEqualCostsDifferByOneWhereLevelsNest) {
  check_property([] {
    std::vector<size_t> order = {0, 1, 2, 3, 4};
    for (int i = 4; i > 0; --i) std::swap(order[i], order[any_from(0, i)]);
    std::vector<LevelSet> chain;
    chain.reserve(order.size());
    for (const size_t level : order)
      chain.push_back((chain.empty() ? 0 : chain.back()) | level_bit(level));
    RC_ASSERT(worst_spread(chain) <= 1);
  });
}

TEST(Shards, OfEqualCostsDifferByTwoForAnyThreeLevels) {
  check_property([] { RC_ASSERT(worst_spread({1, 2, 3, 4, 5, 6, 7}) <= 2); });
}

TEST(Shards, BalanceCostInEveryLevelAtOnce) {
  std::vector<ShardItem> items;
  for (uint64_t i = 0; i < 2000; ++i) {
    const LevelSet levels = 4U | (i % 4 == 0 ? 2U : 0U) | (i % 10 == 1 ? 1U : 0U);
    items.push_back({scramble(i), static_cast<float>(1U << (scramble(i) % 7)), levels});
  }
  const std::vector<uint32_t> shards = assign_shards(items, 8);
  for (size_t level = 0; level < 3; ++level) {
    std::vector<double> loads(8);
    for (size_t i = 0; i < items.size(); ++i) {
      if ((items[i].levels & level_bit(level)) != 0) loads.at(shards[i]) += items[i].cost;
    }
    const double mean = std::accumulate(loads.begin(), loads.end(), 0.0) / 8;
    EXPECT_LT(*std::max_element(loads.begin(), loads.end()), 1.01 * mean) << level;
  }
}

// Uneven loads have huge penalties, whose rounding errors must not pass for gains.
TEST(Shards, ThatCannotBeEvenedFurtherAreLeftAlone) {
  const std::vector<ShardItem> items = {{0, 8, 1}, {1, 9, 1}, {2, 5, 1}, {3, 5, 1}};
  const std::vector<uint32_t> best = {0, 1, 0, 1};
  for (int bound = 4; bound < 14; ++bound) {
    std::vector<uint32_t> shards = best;
    rebalance(shards, items, {0, 1, 2, 3}, {1.0 / bound}, 2);
    EXPECT_EQ(shards, best) << bound;
  }
}

TEST(Sampling, OneNewCaseChangesAtMostTwoPicksAndOtherMatricesNone) {
  check_property([] {
    const std::string level = cat("level|p|L0|SAMPLER|random|RATIO|", any_from(1, 99), "e-2");
    const auto picks = [&](int cases, Strings calls) {
      calls.insert(calls.end(),
                   {"add_matrix|p|COMMAND|x", cat("param|p|a|VALUES|1..", cases), level});
      auto names = running(calls, {{"LEVEL", "L0"}});
      names.erase(names.lower_bound("q"), names.end());
      return names;
    };
    const int cases = any_from(1, 100);
    const auto before = picks(cases, {});
    const auto after = picks(cases + 1, {});
    Strings changed;
    std::set_symmetric_difference(before.begin(), before.end(), after.begin(), after.end(),
                                  std::back_inserter(changed));
    RC_ASSERT(changed.size() <= size_t{2});
    RC_ASSERT(picks(cases, any_matrix("q")) == before);
  });
}

// Changing these changes what every user's levels run. They come from an independent
// implementation of docs/selection.md in Python.
TEST(Sampling, TheHashIsFrozen) {
  EXPECT_EQ(sampling_key(hash_text("gemm/dtype=f16/m=64"), 0), 16323403373827831797U);
  EXPECT_EQ(sampling_key(hash_text("gemm/dtype=f16/m=64"), -7), 4932832096059438524U);
  const Strings calls = {"add_matrix|g|COMMAND|x", "param|g|m|VALUES|1..40",
                         "level|g|L0|RATIO|0.1|SAMPLER|random"};
  EXPECT_THAT(running(calls, {{"LEVEL", "L0"}, {"SEED", "42"}}),
              ElementsAre("g/m=25", "g/m=28", "g/m=4", "g/m=9"));
}

}  // namespace
}  // namespace gpu_sharding
