#pragma once

#include "base/error.h"
#include "report/style.h"

namespace gpu_sharding {

/// Returns each error with its place, its excerpt over a caret, and its hint. A repeated error is
/// shown once.
std::string format_errors(const std::vector<Error>& errors, Style style = {});

/// Does the same for the error and its `others`.
std::string format_error(const Error& error, Style style = {});

}  // namespace gpu_sharding
