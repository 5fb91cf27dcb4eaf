#pragma once

#include "declare/arguments.h"
#include "declare/suite.h"

namespace gpu_sharding {

/// The project's tests, shared out among the `gpu_sharding_adopt` calls.
struct Adoptions {
  /// Each call has an entry, which is empty until the manifest has the tests.
  std::map<const Arguments*, std::vector<const ProjectTest*>> tests;
  Strings adopted_names;
  bool has_unbuilt = false;
  size_t plain_tests = 0;
  std::set<std::string> plain_fixtures;
};

/// Gives each test to the first of the calls that matches it. Throws if a call is known to get
/// none.
Adoptions share_out_tests(const std::vector<const Arguments*>& calls, const Manifest& manifest);

/// Makes the tests the matrix's axis, and marks those that the project disables.
void add_adopted_tests(Matrix& matrix, const Arguments& call,
                       std::vector<const ProjectTest*> tests);

}  // namespace gpu_sharding
