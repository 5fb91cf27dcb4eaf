#pragma once

#include "declare/arguments.h"

namespace gpu_sharding {

/// Sorts a call's arguments by the signature of its command.
Arguments read_arguments(const Declaration& declaration);

}  // namespace gpu_sharding
