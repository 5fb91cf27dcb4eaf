#pragma once

#include "declare/adoption.h"
#include "declare/sources.h"

namespace gpu_sharding {

/// The calls that concern one matrix.
struct MatrixCalls {
  const Arguments* own = nullptr;
  /// The `gpu_sharding_defaults` calls that apply, from the top directory down, and then `own`.
  std::vector<const Arguments*> defaults_and_own = {};
  std::vector<const Arguments*> parameters = {};
  std::vector<const Arguments*> rules = {};
  std::vector<const Arguments*> variants = {};
  std::map<const Arguments*, SourcedAxis> sourced = {};
  double rows = 0;  ///< It counts the rows of all axes, except for the first of each.
  bool is_in_group = false;

  void add_source(const Arguments& call, SourcedAxis axis);

  /// Returns `defaults_and_own`, and then the matrix's `gpu_sharding_set` calls.
  std::vector<const Arguments*> with_options() const;
};

/// A manifest's calls, sorted by the matrices that they concern.
struct SortedCalls {
  std::vector<Arguments> all;  ///< The other members point into it.
  std::map<std::string, MatrixCalls> matrices;
  std::vector<const Arguments*> adopting_calls;
  Adoptions adoptions;
  std::vector<const Arguments*> helper_calls;
  Definitions helpers;

  SortedCalls() = default;
  SortedCalls(SortedCalls&&) = default;  ///< A copy would point into the original.
};

/// Returns the name of the matrix or group that the call declares or refers to. The name is empty
/// if the call concerns neither.
std::string matrix_of(const Arguments& call);

/// Sorts the calls, and fetches the rows that come from files and programs. With
/// `variants_of_directory`, it keeps only the matrices whose variants that directory declares. It
/// works in passes, and throws all the mistakes of the first pass that finds any.
SortedCalls sort_calls(const Manifest& manifest, const Discovery& discovery,
                       std::optional<size_t> variants_of_directory);

}  // namespace gpu_sharding
