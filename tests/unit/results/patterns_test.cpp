#include "results/patterns.h"

#include <set>

#include "base/hash.h"
#include "support.h"

namespace gpu_sharding {
namespace {

/// Parameters a, b, c, ... with these values, each on an axis of its own.
Roster::Matrix matrix_of(const std::vector<Strings>& values) {
  Roster::Matrix matrix;
  for (const Strings& own : values) {
    matrix.parameters.push_back(
        {{static_cast<char>('a' + matrix.axes.size())}, matrix.axes.size(), own});
    matrix.axes.push_back({own});
  }
  std::vector<uint32_t> rows(values.size());
  for (size_t axis = values.size(); axis > 0;) {
    matrix.add_case(rows, Roster::InShard{0});
    for (axis = values.size(); axis > 0 && ++rows[axis - 1] == values[axis - 1].size(); --axis)
      rows[axis - 1] = 0;
  }
  return matrix;
}

Roster::Matrix mixed_matrix() {
  return matrix_of({{"'f16'", "'bf16'", "'f8'", "'i8'"},
                    {"16", "24", "64", "100", "4096"},
                    {"(64,64)", "(64,128)", "(128,64)", "(128,128)"},
                    {"true", "false"},
                    {"none", "0", "'x'"},
                    {"1", "2", "3"}});
}

using Conditions = std::set<std::string>;

/// Of a seeded sample of the cases.
Conditions conditions(const Roster::Matrix& matrix, const std::function<bool(size_t)>& fails,
                      size_t percent = 100) {
  Random random(percent);
  std::vector<Observation> observed;
  for (size_t index = 0; index < matrix.size(); ++index) {
    if (random.below(100) < percent) observed.push_back({index, fails(index)});
  }
  Conditions found;
  for (const Pattern& pattern : find_patterns(matrix, observed)) found.insert(pattern.condition());
  return found;
}

/// Rows, by axis.
using Fault = std::map<size_t, size_t>;

Fault random_fault(const Roster::Matrix& matrix, size_t size, Random& random) {
  Fault fault;
  while (fault.size() < size) {
    const size_t axis = random.below(matrix.axes.size());
    fault[axis] = random.below(matrix.axes[axis].labels.size());
  }
  return fault;
}

void expect_named(const Roster::Matrix& matrix, const std::vector<Fault>& faults, size_t percent) {
  Conditions expected;
  for (const Fault& fault : faults) {
    Strings terms;
    for (const auto& [axis, row] : fault)
      terms.push_back(cat(matrix.parameters[axis].name, " == ", matrix.axes[axis].labels[row]));
    expected.insert(join(terms, " and "));
  }
  const auto fails = [&](size_t index) {
    return std::any_of(faults.begin(), faults.end(), [&](const Fault& fault) {
      return std::all_of(fault.begin(), fault.end(), [&](const auto& term) {
        return matrix.row_of(index, term.first) == term.second;
      });
    });
  };
  EXPECT_EQ(conditions(matrix, fails, percent), expected);
}

TEST(Patterns, NameAFaultOnOneTwoOrThreeValuesExactly) {
  const Roster::Matrix matrix = mixed_matrix();
  Random random(1);
  for (size_t trial = 0; trial < 36; ++trial)
    expect_named(matrix, {random_fault(matrix, 1 + trial % 3, random)}, trial % 2 == 0 ? 100 : 50);
}

TEST(Patterns, NameTwoFaultsThatArePlantedTogether) {
  const Roster::Matrix matrix = mixed_matrix();
  Random random(2);
  for (size_t trial = 0; trial < 54;) {
    const Fault first = random_fault(matrix, 1 + trial % 3, random);
    const Fault second = random_fault(matrix, 1 + trial / 3 % 3, random);
    // Where one fault all but contains the other, the two have a simpler or an equal description.
    const auto beyond = [](const Fault& a, const Fault& b) {
      return std::count_if(a.begin(), a.end(),
                           [&](const auto& term) { return b.count(term.first) == 0; });
    };
    if (beyond(first, second) == 0 || beyond(second, first) == 0) continue;
    expect_named(matrix, {first, second}, 100);
    ++trial;
  }
}

TEST(Patterns, AreNotFoundInRandomFailures) {
  const Roster::Matrix matrix = mixed_matrix();
  Random random(3);
  for (const size_t percent : {1, 5, 30, 60, 90}) {
    for (const size_t sample : {3, 5, 10, 25, 50, 100}) {
      const auto fails = [&](size_t) { return random.below(100) < percent; };
      EXPECT_EQ(conditions(matrix, fails, sample), Conditions()) << percent << " " << sample;
    }
  }
}

TEST(Patterns, ShowThroughAFewRandomFailures) {
  const Roster::Matrix matrix = mixed_matrix();
  Random random(4);
  const auto fails = [&](size_t i) {
    return (matrix.row_of(i, 0) == 2 && matrix.row_of(i, 3) == 1) != (random.below(50) == 0);
  };
  EXPECT_EQ(conditions(matrix, fails), Conditions{"a == 'f8' and d == false"});
}

TEST(Patterns, NameTheOneValueThatPasses) {
  const Roster::Matrix matrix = mixed_matrix();
  EXPECT_EQ(conditions(
                matrix, [&](size_t i) { return matrix.row_of(i, 0) != 1; }, 4),
            Conditions{"a != 'bf16'"});
}

TEST(Patterns, UseBoundsRemaindersAndItemsOfTuples) {
  const Roster::Matrix matrix = mixed_matrix();
  const auto row = [&](size_t index, size_t axis) { return matrix.row_of(index, axis); };
  EXPECT_EQ(conditions(matrix, [&](size_t i) { return row(i, 1) >= 2; }), Conditions{"b >= 64"});
  EXPECT_EQ(conditions(matrix, [&](size_t i) { return row(i, 0) == 2 && row(i, 1) % 2 == 1; }),
            Conditions{"a == 'f8' and b % 16 != 0"});
  EXPECT_EQ(conditions(matrix, [&](size_t i) { return row(i, 2) >= 2; }),
            Conditions{"c[0] == 128"});
  EXPECT_EQ(conditions(matrix, [](size_t) { return true; }), Conditions{"true"});
}

}  // namespace
}  // namespace gpu_sharding
