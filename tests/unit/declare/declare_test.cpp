#include "declare/manifest.h"
#include "declare/ratio.h"
#include "support.h"

namespace gpu_sharding {
namespace {

TEST(Ratio, RoundsUpExactly) {
  for (uint64_t thousandths = 0; thousandths < 1000; ++thousandths) {
    const Ratio ratio = Ratio::parse(cat(thousandths, "e-3"));
    for (const uint64_t pool : {0, 1, 7, 100, 1440, 9'999'999}) {
      ASSERT_EQ(ratio.of(pool), (thousandths * pool + 999) / 1000) << ratio.text() << " " << pool;
    }
  }
  EXPECT_EQ(Ratio::parse("0.3333333333333333333333333334").of(3), 2U);
  EXPECT_TRUE(Ratio::parse("1.000").is_one());
  EXPECT_TRUE(Ratio::parse(".0").is_zero());
}

TEST(Ratio, OutsideZeroToOneIsRefused) {
  for (const char* bad : {"1.0000000000000000001", "-0.1", "2", "25%", "half", "", "0,5"}) {
    EXPECT_THAT(error_of([&] { Ratio::parse(bad); }), HasSubstr("from 0 to 1")) << bad;
  }
}

TEST(Manifest, CutShortAnywhereIsRefused) {
  const std::string whole =
      "gpu-sharding manifest 1\n9:directory 2:/b 0: 0: \n4:call 5:large 1:f 1:0 4:a\n;b \n3:end \n";
  EXPECT_THAT(parse_manifest(whole, "").declarations.at(0).call->arguments, ElementsAre("a\n;b"));
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(error_of([&] { parse_manifest(whole.substr(0, size), ""); }), HasSubstr("damaged"));
  }
}

}  // namespace
}  // namespace gpu_sharding
