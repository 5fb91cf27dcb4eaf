#pragma once

#include "base/text.h"

namespace gpu_sharding {

/// Returns a string of GoogleTest's JSON as the program has it, with `?` for what is not UTF-8.
/// `parsed` is what a JSON parser has made of it. Where `char` is signed, GoogleTest writes each
/// byte above 127 as an escape from `\u0080` to `\u00FF`, and `bytes_were_escaped` says so.
std::string gtest_string(const std::string& parsed, bool bytes_were_escaped);

/// Says whether JSON text is all ASCII, so that any other byte in its strings has been escaped.
bool has_only_escaped_bytes(std::string_view json);

}  // namespace gpu_sharding
