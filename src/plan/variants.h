#pragma once

#include <set>

#include "plan/plan.h"

namespace gpu_sharding {

/// Returns the name of the target that builds the case's variant, such as `gemm.f16.128x256`.
std::string variant_target(const Case& current);

/// Adds a case for each variant of a matrix that has some, without walking its combinations. Throws
/// `TooTangled` if they are too many.
void add_example_of_each_variant(CaseList& cases, const Matrix& matrix);

struct Variant {
  Strings sources;
  Strings definitions;
  Strings libraries;
  /// Each entry holds the `ARCH` lists of some of its cases. The variant runs on a device that
  /// matches all the lists of any one entry.
  std::set<std::vector<const ArchList*>> limits;
};

/// Returns the variants by target: each combination of the matrix's compile-time parameters that
/// has a case which is neither invalid nor marked to skip. The result depends on no device.
std::map<std::string, Variant> variants_of(const Matrix& matrix, const Settings& settings);

/// Returns the entries of a project's `CMAKE_CUDA_ARCHITECTURES` or `CMAKE_HIP_ARCHITECTURES` on
/// which the variant runs. If the variant is marked `90a` and the project says `90`, the entry
/// becomes `90a`.
Strings architectures_for(const Variant& variant, const Strings& project_archs);

/// Says whether the case runs in the level in this plan's shard, or may be run there as a fixture.
bool is_needed_in_level(const Plan& plan, const CasePlan& planned, size_t level);

/// The targets that the level's cases need in this plan's shard: variants, and other programs.
struct LevelTargets {
  std::set<std::string> variants;
  std::set<std::string> programs;
};
LevelTargets targets_of_level(const Plan& plan, size_t level);

}  // namespace gpu_sharding
