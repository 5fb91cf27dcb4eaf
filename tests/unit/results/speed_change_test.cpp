#include "results/speed_change.h"

#include <cmath>

#include "base/hash.h"
#include "support.h"

namespace gpu_sharding {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

/// Cases of 0.2 to 20 s in eight shards, with each time off by up to `noise`.
std::vector<TimePair> noisy_pairs(size_t count, double noise, Random& random) {
  const auto within = [&](double low, double high) {
    return low + (high - low) * static_cast<double>(random.below(1001)) / 1000;
  };
  std::vector<TimePair> pairs;
  for (size_t at = 0; at < count; ++at) {
    const double seconds = std::exp(within(-1.6, 3));
    pairs.push_back({seconds * within(1 - noise, 1 + noise), seconds * within(1 - noise, 1 + noise),
                     at % 8, random.below(8)});
  }
  return pairs;
}

TEST(SpeedChange, FindsTheOneSlowerCaseWhateverTheHostsDo) {
  Random random(1);
  for (size_t trial = 0; trial < 30; ++trial) {
    std::vector<TimePair> pairs = noisy_pairs(200 + 30 * trial, 0.05, random);
    for (TimePair& pair : pairs) {
      pair.now *= trial % 2 == 0 || pair.start_now == 3 ? 2 : 1;
      pair.before *= pair.start_before == trial % 8 ? 0.6 : 1;
    }
    EXPECT_THAT(find_slower(pairs, 1.15).slower, IsEmpty()) << trial;
    pairs[trial].now *= 1.3;
    EXPECT_THAT(find_slower(pairs, 1.15).slower, ElementsAre(trial));
  }
}

TEST(SpeedChange, DoesNotBlameTheHostWhileSomeCasesAreAsFastAsBefore) {
  Random random(2);
  for (const double change : {2.0, 0.5}) {
    std::vector<TimePair> pairs = noisy_pairs(400, 0.05, random);
    for (size_t at = 0; at < 280; ++at) pairs[at].now *= change;
    EXPECT_EQ(find_slower(pairs, 1.2).slower.size(), change > 1 ? 280U : 0U);
  }
}

TEST(SpeedChange, AsksForMoreWhereTimesAreNoisy) {
  Random random(3);
  std::vector<TimePair> pairs = noisy_pairs(400, 0.3, random);
  pairs[7].now *= 8;
  const SpeedChange change = find_slower(pairs, 1.1);
  EXPECT_THAT(change.slower, ElementsAre(7));
  EXPECT_GT(change.noise, 1.5);
}

TEST(SpeedChange, ComparesAFewCasesAsTheyAreAndIgnoresMilliseconds) {
  EXPECT_THAT(find_slower({{2, 1}, {3, 1}, {0.015, 0.001}, {0, 0}}, 1.5).slower, ElementsAre(1, 0));
  EXPECT_THAT(find_slower({}, 1.5).slower, IsEmpty());
}

}  // namespace
}  // namespace gpu_sharding
