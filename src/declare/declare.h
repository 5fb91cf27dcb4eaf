#pragma once

#include "declare/discovery.h"
#include "declare/manifest.h"
#include "declare/suite.h"

namespace gpu_sharding {

/// Checks every call of the manifest and builds the matrices. It works in passes, stops after the
/// first pass that finds a mistake, and throws one error that lists all the mistakes of that pass.
Suite declare_suite(const Manifest& manifest, const Settings& settings, const Discovery& discovery);

/// Builds only the matrices whose variants this directory declares. The rest of the build may still
/// be incomplete.
Suite declare_variant_matrices(const Manifest& manifest, const Settings& settings,
                               const Discovery& discovery, size_t directory);

}  // namespace gpu_sharding
