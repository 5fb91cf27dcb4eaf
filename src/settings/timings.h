#pragma once

#include <map>

#include "base/text.h"

namespace gpu_sharding {

/// Seconds, by case name.
using NamedTimings = std::map<std::string, double>;

/// The file that `gpu-sharding merge --timings` writes: sorted, with a case on each line.
std::string timings_to_text(const NamedTimings& timings);
NamedTimings timings_from_text(std::string_view text);

/// Timings as the plan looks them up.
class Timings {
 public:
  explicit Timings(const NamedTimings& timings);

  std::optional<double> find(uint64_t name_hash) const;
  double median() const { return median_; }
  /// The same for the same timings, however their file is laid out.
  uint64_t hash() const;

 private:
  std::vector<std::pair<uint64_t, double>> sorted_;
  double median_ = 1;
};

/// Of at least one number; of an even count, the higher of the middle two.
double median_of(std::vector<double> numbers);

}  // namespace gpu_sharding
