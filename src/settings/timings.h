#pragma once

#include <map>

#include "base/text.h"

namespace gpu_sharding {

/// Seconds, by case name.
using NamedTimings = std::map<std::string, double>;

/// The timings of one kind of machine.
struct KindTimings {
  std::string kind;  ///< It is empty if the file does not say.
  NamedTimings seconds;
};

/// The content of a timings file. The first kind stands in for any that the file lacks.
using TimingsByKind = std::vector<KindTimings>;

/// Returns `H100`, `A100+T4` or `no GPU`, from the short names of a machine's devices.
std::string kind_of_machine(const Strings& devices);

/// Returns the file that `gpu-sharding merge --timings` writes. It is sorted, with a case on each
/// line.
std::string timings_to_text(const TimingsByKind& timings);
/// Returns at least one kind.
TimingsByKind timings_from_text(std::string_view text);

/// Returns the timings of the kind that has all these devices, or null. That is their own kind, or
/// else one such as `A100+T4` for `T4`: unlike machines that share a plan must share timings.
const KindTimings* find_kind(const TimingsByKind& timings, const Strings& devices);

/// Returns the timings for a machine whose devices have these short names. A case that only other
/// kinds have timed gets their time, scaled by how the kinds compare.
NamedTimings timings_for(const TimingsByKind& timings, const Strings& devices);

/// Timings as the plan looks them up.
class Timings {
 public:
  explicit Timings(const NamedTimings& timings);

  /// Returns the seconds of the case whose name has this `hash_text`, if it has a timing.
  std::optional<double> find(uint64_t name_hash) const;
  /// Returns the names that start with this text.
  Strings names_from(const std::string& start) const;
  /// Returns 1 if there are no timings.
  double median() const { return median_; }
  /// Returns a hash that is the same for the same timings, however their file is laid out.
  uint64_t hash() const;

 private:
  std::vector<std::pair<uint64_t, double>> sorted_;
  Strings names_;  ///< They are sorted.
  double median_ = 1;
};

/// Returns the median of at least one number. Of an even count, it is the higher of the middle two.
double median_of(std::vector<double> numbers);

}  // namespace gpu_sharding
