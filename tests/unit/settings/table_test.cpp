#include "settings/table.h"

#include "support.h"

namespace gpu_sharding {
namespace {

TEST(Settings, ABadValueIsRefusedUnderItsSettingsName) {
  for (const char* name : {"LEVEL", "SHARD", "SEED", "RERUN", "TARGET_CC", "LARGE", "BATCH"}) {
    EXPECT_THAT(error_of([&] {
                  parse_settings({{name, "wrong"}});
                }),
                HasSubstr(cat("GPU_SHARDING_", name, "=wrong: ")));
  }
}

TEST(Settings, ALevelIsOneOfTheProjectsOwn) {
  EXPECT_EQ(parse_settings({{"LEVEL", " nightly "}, {"LEVELS", "pr;nightly"}}).level, 1U);
}

TEST(Settings, AMisspeltNameIsRefusedAndAnUnrelatedOneIsNot) {
  EXPECT_THAT(error_of([] { refuse_misspelt_setting("SHARDS"); }),
              HasSubstr("GPU_SHARDING_SHARD?"));
  EXPECT_THAT(error_of([] { refuse_misspelt_setting("TEST_LEVEL"); }),
              HasSubstr("GPU_SHARDING_LEVEL?"));
  EXPECT_EQ(error_of([] { refuse_misspelt_setting("CACHE_DIR"); }), "no error");
}

}  // namespace
}  // namespace gpu_sharding
