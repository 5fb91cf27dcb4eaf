#include "plan/timetable.h"

namespace gpu_sharding {

Timetable::Timetable(const Machine& machine, uint32_t shard_count) : group_starts_{0} {
  for (const DeviceGroup& group : machine.groups)
    group_starts_.push_back(group_starts_.back() + group.ids.size());
  shards_.assign(shard_count, {std::vector<double>(std::max<size_t>(group_starts_.back(), 1))});
  for (uint32_t shard = 0; shard < shard_count; ++shard) by_total_.emplace(0, shard);
}

double Timetable::add(Shard& shard, const Booking& booking) const {
  double* first = shard.devices.data();
  double* last = first + shard.devices.size();
  if (booking.gpus > 0 && !booking.is_alone) {
    last = first + group_starts_[booking.group + 1];
    first += group_starts_[booking.group];
  }
  const auto count = static_cast<size_t>(last - first);
  const size_t taken = booking.is_alone ? count : std::clamp<size_t>(booking.gpus, 1, count);
  // Devices of one group are alike, so their order does not matter. A host case takes just one.
  if (taken == 1) {
    first = std::min_element(first, last);
  } else if (!booking.is_alone) {
    std::sort(first, last);
  }
  const double busy = booking.seconds * (booking.is_alone ? 1 : booking.share);
  double end = *std::max_element(first, first + taken) + busy;
  std::fill(first, first + taken, end);
  shard.total += busy * static_cast<double>(taken);
  for (const std::string& lock : booking.locks)
    end = std::max(end, shard.locks[lock] += booking.seconds);
  return std::max(end, booking.seconds);
}

std::optional<uint32_t> Timetable::book(const std::vector<Booking>& cases, double limit) {
  // With thousands of shards, trying them all for each case that no longer fits would take long.
  constexpr int kMostTried = 8;
  auto next = by_total_.begin();
  for (int tried = 0; tried < kMostTried && next != by_total_.end(); ++tried, ++next) {
    const uint32_t shard = next->second;
    trial_ = shards_[shard];
    const auto fits = [&](const Booking& booking) { return add(trial_, booking) <= limit; };
    if (!has_only(cases, fits)) continue;
    std::swap(trial_, shards_[shard]);
    by_total_.erase(next);
    by_total_.emplace(shards_[shard].total, shard);
    return shard;
  }
  return std::nullopt;
}

}  // namespace gpu_sharding
