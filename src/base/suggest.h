#pragma once

#include "base/text.h"

namespace gpu_sharding {

/// Returns how many insertions, deletions, replacements and swaps of neighbours turn `a` into `b`.
/// Letter case is ignored.
size_t edit_distance(std::string_view a, std::string_view b);

/// Returns the candidate that `typed` is most likely a misspelling of, or nothing if none is near.
/// Of equally near candidates, the first wins.
std::optional<std::string> closest(std::string_view typed, const Strings& candidates);

/// Returns a regular expression without its `^` and `$`, to compare it with names.
std::string_view without_anchors(std::string_view pattern);

/// Returns the start of a hint, such as `did you mean 'dtype'? `, or empty text without a guess.
std::string offer_guess(const std::optional<std::string>& guess);

/// Returns a hint such as `did you mean 'dtype'? gemm has dtype, m, tile`, where `lead` is
/// `gemm has`.
std::string suggest(std::string_view typed, const Strings& candidates, std::string_view lead);

}  // namespace gpu_sharding
