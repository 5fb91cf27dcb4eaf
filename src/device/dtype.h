#pragma once

#include "base/text.h"

namespace gpu_sharding {

/// The width of an element type in any common spelling: `f16`, `bf16`, `int8_t`, `e4m3`,
/// `torch.float8_e5m2`, `half`.
std::optional<int64_t> dtype_bits(std::string_view dtype);

/// The name under which datasheets give a type's rate: `fp16` for `half`, `fp8` for `e4m3`, `int8`
/// for `u8`. Any other text stands for itself.
std::string rate_name(std::string_view dtype);

}  // namespace gpu_sharding
