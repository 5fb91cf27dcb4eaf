#include "ctest/cuts.h"

#include <gmock/gmock.h>

#include <numeric>
#include <set>

namespace gpu_sharding {
namespace {

using testing::ElementsAre;

std::vector<size_t> batches_after_spreading(std::vector<Load> loads, size_t devices) {
  std::vector<Load*> pointers;
  for (Load& load : loads) pointers.push_back(&load);
  spread_over_devices(pointers, devices);
  std::vector<size_t> counts;
  for (const Load& load : loads) counts.push_back(load.batches);
  return counts;
}

TEST(Cuts, GiveEachDeviceAsManyBatchesAsTheOthers) {
  EXPECT_THAT(batches_after_spreading({{600, 600, 2}}, 4), ElementsAre(4));
  EXPECT_THAT(batches_after_spreading({{2500, 2500, 5}}, 4), ElementsAre(8));
  EXPECT_THAT(batches_after_spreading({{300, 300, 1}, {100, 100, 1}}, 4), ElementsAre(3, 1));
}

TEST(Cuts, AddNoContextThatGainsNothing) {
  EXPECT_THAT(batches_after_spreading({{600, 600, 2}}, 1), ElementsAre(2));
  EXPECT_THAT(batches_after_spreading({{100, 100, 1}, {100, 100, 1}}, 2), ElementsAre(1, 1));
  EXPECT_THAT(batches_after_spreading({{0.002, 100, 1}}, 4), ElementsAre(1));
  EXPECT_THAT(batches_after_spreading({{100, 100, 1}, {500, 1, 1}}, 2), ElementsAre(1, 1));
}

TEST(Cuts, PutEachCaseIntoOneBatchOfAnAllowedSize) {
  for (const size_t cases : {3U, 11U, 12U}) {
    std::vector<float> costs(cases, 1);
    costs[1] = 1000;
    for (const Cut& cut :
         {cut_in_order(cases, 4), cut_by_dealing(cases, 3), cut_by_cost(costs, 3, 4)}) {
      std::vector<uint32_t> all;
      for (const auto& batch : cut) {
        EXPECT_THAT(batch.size(), testing::AllOf(testing::Ge(1U), testing::Le(4U)));
        all.insert(all.end(), batch.begin(), batch.end());
      }
      std::vector<uint32_t> expected(cases);
      std::iota(expected.begin(), expected.end(), 0);
      EXPECT_THAT(all, testing::UnorderedElementsAreArray(expected));
    }
  }
}

TEST(Cuts, DealEveryValueOfTheLastAxisToEachBatch) {
  for (const auto& batch : cut_by_dealing(400, 4)) {
    std::set<uint32_t> values;
    for (const uint32_t at : batch) values.insert(at % 4);
    EXPECT_EQ(values.size(), 4U);
  }
}

}  // namespace
}  // namespace gpu_sharding
