#pragma once

#include "base/json.h"

// What the JSON formats that users store have in common.
namespace gpu_sharding {

/// Throws if the document states a format version other than `known`.
void require_version(const Json& document, int64_t known);

/// Returns nothing if the member is absent or null. Throws unless it is a positive number.
std::optional<double> positive_member(const Json& owner, std::string_view key);

}  // namespace gpu_sharding
