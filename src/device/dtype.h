#pragma once

#include "base/text.h"

namespace gpu_sharding {

/// Returns the width of an element type in any common spelling, such as `f16`, `bf16`, `int8_t`,
/// `e4m3`, `torch.float8_e5m2` or `half`. Returns nothing if the type is unknown.
std::optional<int64_t> dtype_bits(std::string_view dtype);

/// Returns the name under which datasheets give a type's rate: `fp16` for `half`, `fp8` for `e4m3`,
/// `int8` for `u8`. Any other text is returned in lower case.
std::string rate_name(std::string_view dtype);

}  // namespace gpu_sharding
