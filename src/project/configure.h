#pragma once

#include "base/text.h"
#include "project/reply.h"

// What the CMake module asks while a project is configured. Each function takes the path of a
// manifest with what the module has recorded so far.
namespace gpu_sharding {

/// Returns the code that declares the settings, and sets the variables of `include(GpuSharding)`.
std::string variables_code(const std::string& manifest_path);

/// Returns the value of a `gpu_sharding_eval` call, which is empty if it needs an unknown fact.
std::string evaluated_text(const std::string& manifest_path);

/// Returns the code that adds one directory's variants, for that directory's architectures.
std::string variants_code(const std::string& manifest_path, size_t directory,
                          const Strings& cuda_archs, const Strings& hip_archs);

/// Checks the whole manifest. The code shows the summary, and adds the levels' targets.
Reply check_project(const std::string& manifest_path);

}  // namespace gpu_sharding
