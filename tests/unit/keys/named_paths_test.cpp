#include "keys/named_paths.h"

#include <gmock/gmock.h>

namespace gpu_sharding {
namespace {

TEST(PossiblePaths, FindAFileHoweverAnArgumentNamesIt) {
  for (const char* word : {"d/a b", "--in=d/a b", "--in=x,d/a b", "@d/a b", "-Id/a b", "x:d/a b",
                           "cat <'d/a b'|wc", R"(cat d/"a b")", R"(cat d/a\ b)"})
    EXPECT_THAT(possible_paths(word), testing::Contains("d/a b")) << word;
}

TEST(PossiblePaths, TakeAWildcardForItsFolderButNeverNameTheRoot) {
  EXPECT_THAT(possible_paths("cat d/e/*.bin"), testing::Contains("d/e"));
  for (const char* word : {"/", "6 / 2", "/*", ""})
    EXPECT_THAT(possible_paths(word), testing::Each(testing::Not(testing::AnyOf("/", "")))) << word;
}

}  // namespace
}  // namespace gpu_sharding
