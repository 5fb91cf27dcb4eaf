#include "expr/literal.h"

#include "support.h"

namespace gpu_sharding {
namespace {

TEST(Cell, HasATypeAndKeepsItsSpelling) {
  const std::vector<Strings> rows = {
      // Typed, as an expression, as the program gets it.
      {"0x10", "16", "0x10"},
      {"1.50", "1.5", "1.50"},
      {"None", "none", "None"},
      {"e5m2", "'e5m2'", "e5m2"},
      {"inf", "'inf'", "inf"},
      {"18446744073709551615", "'18446744073709551615'", "18446744073709551615"},
      {"(128, 256)", "(128,256)", "128,256"},
      {"((1,2), 'a', b)", "((1,2),'a','b')", "(1,2),a,b"},
      {"(1,)", "(1,)", "1"},
      {"(1)", "'(1)'", "(1)"},
      {"(1,2)(3,4)", "'(1,2)(3,4)'", "(1,2)(3,4)"},
      {"((1,2)", "'((1,2)'", "((1,2)"},
  };
  for (const Strings& row : rows) {
    EXPECT_EQ(parse_cell(row[0]).value.source(), row[1]);
    EXPECT_EQ(parse_cell(row[0]).text, row[2]);
  }
}

}  // namespace
}  // namespace gpu_sharding
