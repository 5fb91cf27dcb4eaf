#include "cover/cover.h"

#include <bitset>
#include <set>

#include "cover/algebraic.h"
#include "diagram/order.h"
#include "support.h"

namespace gpu_sharding {
namespace {

using Sizes = std::vector<uint32_t>;
using Array = std::vector<Assignment>;

Array product_of(const Sizes& sizes) {
  Array all = {{}};
  for (const uint32_t size : sizes) {
    for (const Assignment& start : std::exchange(all, {})) {
      for (uint32_t value = 0; value < size; ++value) all.emplace_back(start).push_back(value);
    }
  }
  return all;
}

Paths paths_among(const Sizes& sizes, const Array& rows) {
  std::vector<uint32_t> values;
  for (const Assignment& row : rows) values.insert(values.end(), row.begin(), row.end());
  return paths_of(sizes, values);
}

/// A tuple is a mask of columns, and then their values as the digits of a number.
std::set<std::pair<uint32_t, uint64_t>> tuples_in(const Array& rows, size_t strength) {
  std::set<std::pair<uint32_t, uint64_t>> tuples;
  for (uint32_t mask = 0; !rows.empty() && mask < 1U << rows[0].size(); ++mask) {
    for (size_t at = 0; std::bitset<32>(mask).count() == strength && at < rows.size(); ++at) {
      uint64_t number = 0;
      for (size_t column = 0; column < rows[at].size(); ++column)
        number = (mask >> column & 1U) != 0 ? number * 100 + rows[at][column] : number;
      tuples.emplace(mask, number);
    }
  }
  return tuples;
}

struct RandomSet {
  explicit RandomSet(uint64_t seed) {
    Random random(seed);
    sizes.resize(2 + random.below(4));
    for (uint32_t& size : sizes) size = static_cast<uint32_t>(1 + random.below(4));
    const size_t odds = 1 + random.below(6);
    for (const Assignment& row : product_of(sizes))
      (rows.empty() || random.below(odds) == 0 ? rows : others).push_back(row);
  }

  Sizes sizes;
  Array rows;
  Array others;
};

TEST(Paths, AreTheRowsThatTheyWereMadeOf) {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    const RandomSet set(seed);
    const Paths paths = paths_among(set.sizes, set.rows);
    Array walked;
    paths.for_each([&](const Assignment& path) { walked.push_back(path); });
    EXPECT_EQ(walked, set.rows);
    EXPECT_EQ(paths.count(), set.rows.size());
    for (const Assignment& row : set.others) EXPECT_FALSE(paths.has(row));
    EXPECT_EQ(count_pairs(paths), tuples_in(set.rows, 2).size());
  }
}

TEST(Paths, AreDrawnWithEqualChances) {
  const Paths paths = paths_among({2, 3}, {{0, 0}, {1, 0}, {1, 1}, {1, 2}});
  Random random(0);
  std::map<Assignment, int> draws;
  for (int count = 0; count < 4000; ++count) ++draws[paths.draw(random)];
  ASSERT_EQ(draws.size(), 4U);
  for (const auto& [path, count] : draws) EXPECT_NEAR(count, 1000, 100);
}

TEST(VariableOrder, KeepsTheDiagramOfAScatteredChainNarrow) {
  constexpr uint32_t kCount = 101;
  std::vector<Sizes> links;
  for (uint32_t at = 1; at < kCount; ++at)
    links.push_back({(at - 1) * 37 % kCount, at * 37 % kCount});
  const Sizes order = order_variables(kCount, links);
  for (const Sizes& link : links) {
    EXPECT_LE(std::abs(std::find(order.begin(), order.end(), link[0]) -
                       std::find(order.begin(), order.end(), link[1])),
              2);
  }
}

TEST(Cover, HasEveryTupleOfThePathsAndOnlyPaths) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    const RandomSet set(seed);
    const Paths paths = paths_among(set.sizes, set.rows);
    const size_t strength = 1 + seed % std::min<size_t>(4, set.sizes.size());
    const Array given(set.rows.begin(), set.rows.begin() + (seed % 3 == 0 ? 1 : 0));
    Array rows = cover_tuples({paths, given, seed, 1e-3}, strength);
    for (const Assignment& row : rows) EXPECT_TRUE(has(set.rows, row)) << seed;
    rows.insert(rows.end(), given.begin(), given.end());
    EXPECT_EQ(tuples_in(rows, strength), tuples_in(set.rows, strength)) << seed;
  }
}

TEST(Cover, OfTooFewRowsHasEveryValueFirst) {
  const Sizes sizes = {6, 3, 3, 2, 2};
  const Array rows = cover_most({paths_among(sizes, product_of(sizes)), {}, 0, 1e-2}, 6);
  EXPECT_EQ(rows.size(), 6U);
  EXPECT_EQ(tuples_in(rows, 1).size(), 16U);
}

TEST(AlgebraicRows, AreAsFewAsTheTuplesOfOneChoiceOfColumns) {
  for (const auto& [size, columns, strength] :
       std::vector<std::tuple<uint32_t, size_t, size_t>>{{3, 4, 2},
                                                         {4, 5, 2},
                                                         {8, 9, 2},
                                                         {9, 10, 2},
                                                         {6, 3, 2},
                                                         {4, 6, 3},
                                                         {5, 6, 3},
                                                         {2, 4, 3},
                                                         {4, 5, 4}}) {
    Random random(size);
    const Array rows = algebraic_rows(Sizes(columns, size), strength, 10'000, random);
    EXPECT_EQ(rows.size(), product_of(Sizes(strength, size)).size());
    EXPECT_EQ(tuples_in(rows, strength).size(),
              rows.size() * tuples_in({rows.at(0)}, strength).size());
  }
}

TEST(AlgebraicRows, CoverTheTriplesOfTwiceAsManyColumnsByDoubling) {
  Random random(0);
  const Array rows = algebraic_rows(Sizes(9, 4), 3, 200, random);
  EXPECT_EQ(rows.size(), 64U + 3 * 16);
  EXPECT_EQ(tuples_in(rows, 3).size(), 64U * 84);
}

TEST(AlgebraicRows, CoverThePairsOfFifteenFlagsWithSeven) {
  Random random(0);
  const Array rows = algebraic_rows(Sizes(15, 2), 2, 100, random);
  EXPECT_EQ(rows.size(), 7U);
  EXPECT_EQ(tuples_in(rows, 2).size(), 4U * 15 * 14 / 2);
}

}  // namespace
}  // namespace gpu_sharding
