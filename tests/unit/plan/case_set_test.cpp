#include "plan/case_set.h"

#include "plan/case_names.h"
#include "planned.h"
#include "support.h"

namespace gpu_sharding {
namespace {

Suite suite_of(Strings calls) {
  calls.insert(calls.begin(), "add_matrix|m|COMMAND|x");
  return declare_suite(manifest_of(calls), {}, {});
}

TEST(CaseList, SortsCombinationsThatNeedSeveralWordsAndDropsRepeats) {
  Strings calls;
  for (int axis = 0; axis < 50; ++axis) calls.push_back(cat("param|m|p", axis, "|VALUES|1..5"));
  const Suite suite = suite_of(calls);
  Random random(1);
  std::set<Rows> sorted;
  CaseList list(suite.matrices[0]);
  Rows rows(50);
  for (int count = 0; count < 500; ++count) {
    rows[random.below(50)] = static_cast<uint32_t>(random.below(5));
    sorted.insert(rows);
    list.add(rows);
  }
  const auto set = std::move(list).finish();
  ASSERT_EQ(set->size(), sorted.size());
  CaseNumber number = 0;
  for (const Rows& expected : sorted) {
    set->read_rows(number, rows);
    EXPECT_EQ(rows, expected);
    EXPECT_EQ(set->find(expected), number++);
  }
  EXPECT_EQ(set->find(Rows(50, 4)), std::nullopt);
}

TEST(CaseNames, AreReadEvenWhereOneLabelStartsAnother) {
  const Suite suite = suite_of({"param|m|path|VALUES|a|a/b|ab", "param|m|n|k|VALUES|1|2|16|2"});
  const CaseNames names(suite.matrices[0]);
  EXPECT_EQ(names.rows_of("m/path=a/b/n=16/k=2"), Rows({1, 1}));
  EXPECT_EQ(names.rows_of("m/path=a/n=1/k=2"), Rows({0, 0}));
  for (const char* name : {"m", "m/path=a", "m/path=a/n=1/k=2/", "mm/path=a/n=1/k=2", ""})
    EXPECT_EQ(names.rows_of(name), std::nullopt) << name;
  EXPECT_THAT(names.fault_in("m/path=a/n=17/k=2").value(), HasSubstr("'/n=17/k=2' does not fit"));
  EXPECT_EQ(names.fault_in("other/path=a"), std::nullopt);
}

}  // namespace
}  // namespace gpu_sharding
