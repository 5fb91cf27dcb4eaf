#pragma once

#include "declare/suite.h"

namespace gpu_sharding {

bool is_ctest_property(std::string_view name);

/// Says whether the property is a switch that this value leaves off, as `DISABLED OFF` does.
bool is_turned_off(const std::string& name, const std::string& value);

/// Throws for a property that would overrule the launcher's verdict or the plan, and for a
/// misspelling of one of CTest's.
void check_property(const std::string& name);

/// Gives the launcher the items of `FAIL_REGULAR_EXPRESSION`, because a case that CTest fails must
/// be recorded as failed too. An item that is plainly written in the extended dialect, which CTest
/// would misread or refuse, also becomes a `FAIL_MATCH`. Throws for an item of neither dialect.
void read_fail_expressions(Options& options);

/// Returns a hint that says where `word` belongs, if it is a CTest property or another command's
/// keyword. Returns empty text for any other word.
std::string misplaced_keyword_hint(const std::string& word);

}  // namespace gpu_sharding
