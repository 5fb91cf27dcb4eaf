#pragma once

#include "base/text.h"

namespace gpu_sharding {

/// A share from 0 to 1, kept in decimal so that 0.07 of 100 is 7 and not 8.
class Ratio {
 public:
  /// Makes the ratio 1.
  Ratio() = default;

  /// Reads `0.25`, `.25` or `25e-2`. Throws for anything else, or outside 0 to 1.
  static Ratio parse(std::string_view typed);

  bool is_one() const { return !decimals_; }
  bool is_zero() const { return decimals_ && decimals_->empty(); }

  /// Returns `ceil(ratio * count)`, without any rounding error.
  uint64_t of(uint64_t count) const;

  std::string text() const;

 private:
  /// The digits after `0.`, without trailing zeros. The ratio 1 has no value here.
  std::optional<std::string> decimals_;
};

}  // namespace gpu_sharding
