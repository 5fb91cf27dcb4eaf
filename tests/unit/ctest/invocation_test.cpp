#include "ctest/invocation.h"

#include "support.h"

namespace gpu_sharding {
namespace {

std::optional<Filters> filters_of(const std::string& arguments,
                                  const Strings& directory_labels = {}) {
  return read_invocation(split("/usr/bin/ctest " + arguments, ' '), directory_labels).filters;
}

bool lets_the_test_through(const std::string& arguments) {
  return filters_of(arguments).value().matches("gemm/m=1", {"L0", "large"});
}

TEST(Invocation, HasKnownFiltersOnlyIfNothingElseCanSelectTests) {
  for (const char* line : {"-L L0 -j 8", "-j8 -R a\\.b --test-dir -I --output-on-failure"}) {
    EXPECT_TRUE(filters_of(line)) << line;
  }
  for (const char* line :
       {"--preset x", "-I 1,,2", "-S a.cmake", "-U -R a", "-L", "-R a{2}", "-R \\d"}) {
    EXPECT_FALSE(filters_of(line)) << line;
  }
  EXPECT_FALSE(read_invocation({}).filters);
  EXPECT_FALSE(filters_of("-L gpu", {"gpu"}));
}

TEST(Invocation, FiltersAsCTestDoes) {
  for (const char* line : {"-L L0 -L arg", "-LE L0 -LE slow", "-R conv -R ^gemm", "-E m=2"}) {
    EXPECT_TRUE(lets_the_test_through(line)) << line;
  }
  for (const char* line : {"-L L0 -L L1", "-LE L0", "-R conv", "-L L0 -E m=1$"}) {
    EXPECT_FALSE(lets_the_test_through(line)) << line;
  }
}

}  // namespace
}  // namespace gpu_sharding
