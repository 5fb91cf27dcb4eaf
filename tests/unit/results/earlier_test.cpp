#include "results/earlier.h"

#include <gmock/gmock.h>

#include "base/hash.h"

namespace gpu_sharding {
namespace {

/// Says whether the case may be reused with key 1. Each word is a start with one attempt: `+`, `-`
/// or `?` for a pass, a failure or a skip, then its key or `_` for none.
bool is_reusable(const std::string& history) {
  const std::map<char, Verdict> verdicts = {
      {'+', Verdict::Passed}, {'-', Verdict::Failed}, {'?', Verdict::Skipped}};
  EarlierResults earlier;
  for (const std::string& word : split(history, ' ')) {
    Journal journal{"", std::make_shared<JournalHeader>()};
    Attempt& attempt = journal.attempts.emplace_back(Attempt{"case", {verdicts.at(word[0])}});
    if (word[1] != '_') attempt.key = Key{static_cast<uint64_t>(word[1] - '0')};
    earlier.add(journal);
  }
  earlier.finish();
  return !earlier.objection_to(hash_text("case"), Key{1});
}

TEST(EarlierResults, AllowAPassWithTheSameKeyWhateverOtherKeysHaveDone) {
  for (const char* history : {"+1", "+1 +2", "-2 +1", "+1 -2"})
    EXPECT_TRUE(is_reusable(history)) << history;
}

TEST(EarlierResults, RefuseAnythingElse) {
  for (const char* history :
       {"", "+2", "+_", "-1", "?1", "-1 +1", "+1 -1", "+1 ?1", "+1 -_", "-_ +1"})
    EXPECT_FALSE(is_reusable(history)) << history;
}

}  // namespace
}  // namespace gpu_sharding
