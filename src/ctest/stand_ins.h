#pragma once

#include "ctest/question.h"

// What a second CTest loads in place of our tests, and what it answers.
namespace gpu_sharding {

/// Returns a script that CTest loads in linear time, with tests that have labels and no other
/// property. They are as if `directory` had added them. It writes further scripts below `scratch`.
std::string labelled_tests_script(const StandIns& stand_ins, bool keeps_order,
                                  const std::function<std::string(size_t)>& command_of,
                                  const std::string& directory, const std::string& scratch);

/// Returns such a script for a question's stand-ins.
std::string stand_ins_script(const Question& question, const std::string& directory,
                             const std::string& scratch);

/// Returns commands after which CTest loads no further test.
std::string no_further_tests_code();

/// Returns nothing unless the output holds CTest's JSON. Scripts may print before and after it.
std::optional<std::vector<ListedTest>> listed_tests_in(std::string_view output);

}  // namespace gpu_sharding
