#include "results/speed_change.h"

#include <cmath>
#include <set>

#include "settings/timings.h"

namespace gpu_sharding {
namespace {

// All this works on the logarithm of each case's ratio of times. That is taken to be the sum of an
// effect of the start that ran it now, one of the start that ran it before, the case's own change,
// and noise. The starts' effects come from Tukey's median polish.

/// A smaller difference is within the scatter of starting a process.
constexpr double kLeastSeconds = 0.02;
/// Fewer cases than this tell neither a host's speed nor the noise.
constexpr size_t kFewestToJudgeBy = 5;
/// The accepted chance that noise makes any case of a lane look slower.
constexpr double kChanceOfNoise = 0.05;

/// Returns Rousseeuw and Croux's Qn, an estimate of the standard deviation that holds even if half
/// of the numbers are shifted. It looks at a few hundred evenly spaced quantiles.
double robust_deviation(std::vector<double> numbers) {
  constexpr size_t kMostQuantiles = 400;
  constexpr double kForNormalNoise = 2.2219;
  std::sort(numbers.begin(), numbers.end());
  const size_t step = numbers.size() / kMostQuantiles + 1;
  std::vector<double> gaps;
  for (size_t low = 0; low < numbers.size(); low += step) {
    for (size_t high = low + step; high < numbers.size(); high += step)
      gaps.push_back(numbers[high] - numbers[low]);
  }
  std::sort(gaps.begin(), gaps.end());
  return kForNormalNoise * gaps[gaps.size() / 4];
}

/// Returns how many standard deviations the largest of so many normal errors is unlikely to reach.
double deviations_among(size_t count) {
  double deviations = 0;
  while (std::erfc(deviations / std::sqrt(2)) / 2 * static_cast<double>(count) > kChanceOfNoise)
    deviations += 0.01;
  return deviations;
}

class SpeedModel {
 public:
  explicit SpeedModel(const std::vector<TimePair>& pairs) : pairs_(pairs), hosts_(pairs.size()) {
    for (size_t at = 0; at < pairs.size(); ++at) {
      ratios_.push_back(std::log(std::max(pairs[at].now, 1e-4) / std::max(pairs[at].before, 1e-4)));
      if (pairs[at].before >= kLeastSeconds) long_enough_.push_back(at);
    }
    if (long_enough_.size() < kFewestToJudgeBy) return;
    hosts_.assign(pairs.size(), median_of(own_changes(long_enough_)));
    for (const auto start : {&TimePair::start_now, &TimePair::start_before, &TimePair::start_now})
      take_out_effects_of(start);
    deviation_ = robust_deviation(own_changes(long_enough_));
    doubt_hosts();
  }

  double host_change(size_t at) const { return hosts_[at]; }
  double own_change(size_t at) const { return ratios_[at] - hosts_[at]; }
  double noise() const { return deviation_ * deviations_among(long_enough_.size()); }

 private:
  using Positions = std::vector<size_t>;

  std::vector<double> own_changes(const Positions& positions) const {
    std::vector<double> changes;
    for (const size_t at : positions) changes.push_back(own_change(at));
    return changes;
  }

  std::map<size_t, Positions> by(size_t TimePair::*start) const {
    std::map<size_t, Positions> groups;
    for (const size_t at : long_enough_) groups[pairs_[at].*start].push_back(at);
    return groups;
  }

  void take_out_effects_of(size_t TimePair::*start) {
    std::map<size_t, double> effects;
    for (const auto& [number, own] : by(start)) {
      if (own.size() >= kFewestToJudgeBy) effects[number] = median_of(own_changes(own));
    }
    for (size_t at = 0; at < pairs_.size(); ++at) hosts_[at] += effects[pairs_[at].*start];
  }

  /// A host slows all its cases. If a tenth of them take as long as before, while the rest have
  /// moved, then the host is as it was and most cases have changed. Those changes have also passed
  /// for noise, so the noise is then judged by the cases that are no slower.
  void doubt_hosts() {
    const double near = std::clamp(2 * deviation_, 0.02, 0.1);
    const double far = std::clamp(noise(), 0.1, 0.35);
    std::set<size_t> unchanged_starts;
    for (const auto& [number, own] : by(&TimePair::start_now)) {
      const size_t unchanged = count_where(own, [&](size_t at) {
        return std::abs(ratios_[at]) <= near && std::abs(own_change(at)) > far &&
               std::abs(hosts_[at]) > far;
      });
      // On a faster host, a single case that takes as long as before is what we look for.
      if (unchanged >= (hosts_[own[0]] > 0 ? 1U : 2U) && unchanged * 10 >= own.size())
        unchanged_starts.insert(number);
    }
    if (unchanged_starts.empty()) return;
    std::vector<double> gains = {0};
    for (size_t at = 0; at < pairs_.size(); ++at) {
      if (unchanged_starts.count(pairs_[at].start_now) != 0) hosts_[at] = 0;
    }
    for (const double change : own_changes(long_enough_)) {
      if (change < 0) gains.push_back(-change);
    }
    constexpr double kDeviationsInAMedian = 1.4826;
    deviation_ = std::min(deviation_, kDeviationsInAMedian * median_of(gains));
  }

  const std::vector<TimePair>& pairs_;
  std::vector<double> ratios_;
  std::vector<double> hosts_;
  Positions long_enough_;
  double deviation_ = 0;
};

}  // namespace

SpeedChange find_slower(const std::vector<TimePair>& pairs, double factor) {
  const SpeedModel model(pairs);
  SpeedChange found{{}, std::exp(model.noise()), {}};
  const double limit = std::log(std::max(factor, found.noise));
  for (size_t at = 0; at < pairs.size(); ++at) {
    const double host = found.host_factors.emplace_back(std::exp(model.host_change(at)));
    if (model.own_change(at) > limit && pairs[at].now - pairs[at].before * host > kLeastSeconds)
      found.slower.push_back(at);
  }
  sort_by(found.slower,
          [&](size_t a, size_t b) { return model.own_change(a) > model.own_change(b); });
  return found;
}

}  // namespace gpu_sharding
