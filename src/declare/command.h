#pragma once

#include "declare/manifest.h"
#include "harness/harness.h"

namespace gpu_sharding {

/// The `gpu_sharding_*` commands.
enum class Command {
  AddMatrix,
  AddTest,
  AddHarnessTests,  ///< Each test framework has a command of this kind.
  Adopt,
  Group,
  Set,
  Defaults,
  Define,
  Eval,
  Install,
  Param,
  Variants,
  Level,
  Mark,
  Invalid,
  Large,
  Xfail,
};

/// Throws if this release has no such command.
Command command_of(const Declaration& declaration);

/// Returns the test framework whose command this is, or null.
const Harness* harness_of(const Declaration& declaration);

}  // namespace gpu_sharding
