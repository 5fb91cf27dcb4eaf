#pragma once

#include "declare/suite.h"

// Test names hold only `A-Za-z0-9_./=,:-`, so that they are safe in `ctest -R`. Where replacing
// other characters makes two names the same, a hash of the original text tells them apart.
namespace gpu_sharding {

/// The start of the names of our own tests.
constexpr std::string_view kOwnTestPrefix = "gpu_sharding/";

/// Returns the part of a case's name for each row of an axis, which is made of the parameters from
/// position `first` on. Throws if a row is repeated.
Strings row_labels(const std::vector<Parameter>& parameters, size_t first);

/// Returns the part of a case's name for each of a test framework's ids, which are all different.
Strings harness_labels(const std::vector<CaseId>& ids);

/// Returns the name of the case of an adopted test that is the `twin`-th of its name, from 2.
std::string twin_name(const std::string& name, size_t twin);

/// Says whether `name` is `test` itself, or such a name for a test of that name.
bool is_twin_name(std::string_view name, const std::string& test);

/// Gives each matrix its label. Throws if a case could get the name of another test.
void label_matrices(std::vector<Matrix>& matrices, const Strings& other_tests);

}  // namespace gpu_sharding
