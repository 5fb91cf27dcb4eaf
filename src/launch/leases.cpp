#include "launch/leases.h"

#include <numeric>

#include "base/hash.h"
#include "os/environment.h"
#include "os/inspection.h"
#include "os/signals.h"

namespace gpu_sharding {
namespace {

constexpr int64_t kShares = 100;

os::ByteLocks::Range bytes_of(const Leases::Wish& wish) {
  return {static_cast<int64_t>(scramble(hash_text(wish.device)) >> 24U) * (kShares + 1), kShares};
}

os::ByteLocks::Range gate_of(const Leases::Wish& wish) {
  return {bytes_of(wish).first + kShares, 1};
}

/// Asks until the answer is yes. A pause is a twentieth of the time waited so far, so that little
/// is lost after a short wait, and little is spent on a long one.
void wait_until(const std::function<bool()>& holds) {
  const os::SignalWatch signals;
  const double began = os::monotonic_seconds();
  while (!holds()) signals.pause(std::clamp((os::monotonic_seconds() - began) / 20, 0.001, 0.05));
}

}  // namespace

bool Leases::try_share(const Wish& wish) const {
  if (locks_.holder_of(gate_of(wish))) return false;
  const int64_t first = bytes_of(wish).first;
  for (int64_t at = 0; at + wish.percent <= kShares; at += wish.percent) {
    if (locks_.try_lock({first + at, wish.percent})) return true;
  }
  // The free bytes may lie apart.
  int64_t lacking = wish.percent;
  for (int64_t at = 0; lacking > 0 && lacking <= kShares - at; ++at)
    lacking -= locks_.try_lock({first + at, 1}) ? 1 : 0;
  if (lacking > 0) locks_.unlock(bytes_of(wish));
  return lacking == 0;
}

/// Returns none unless it gets them all.
std::vector<size_t> Leases::try_shares(const std::vector<Wish>& wishes, size_t count) const {
  std::vector<size_t> taken;
  for (size_t at = 0; at < wishes.size() && taken.size() < count; ++at) {
    if (try_share(wishes[at])) taken.push_back(at);
  }
  if (taken.size() == count) return taken;
  for (const size_t at : taken) locks_.unlock(bytes_of(wishes[at]));
  return {};
}

/// A `ctest` that a case has started runs within that case's share, and would wait for it for ever.
bool Leases::is_held_by_ancestor(const Wish& wish) const {
  std::vector<int> ancestors = {os::parent_process()};
  for (int parent = 0; (parent = os::parent_of(ancestors.back()).value_or(0)) > 0;)
    ancestors.push_back(parent);
  for (int64_t at = 0; at < kShares; ++at) {
    const auto holder = locks_.holder_of({bytes_of(wish).first + at, 1});
    if (holder > 0 && has(ancestors, *holder)) return true;
  }
  return false;
}

std::vector<size_t> Leases::take(const std::vector<Wish>& wishes, size_t count,
                                 const std::function<void(size_t, int)>& on_wait) const {
  locks_.unlock({});
  std::vector<size_t> taken = try_shares(wishes, count);
  if (!taken.empty()) return taken;

  std::vector<size_t> awaited(wishes.size());
  std::iota(awaited.begin(), awaited.end(), 0);
  const auto is_inherited = [&](size_t at) { return is_held_by_ancestor(wishes[at]); };
  if (std::all_of(awaited.begin(), awaited.begin() + static_cast<std::ptrdiff_t>(count),
                  is_inherited)) {
    awaited.resize(count);
    return awaited;
  }
  put_first(awaited, [&](size_t at) { return !locks_.holder_of(gate_of(wishes[at])); });
  awaited.resize(count);
  on_wait(awaited[0], locks_.holder_of(bytes_of(wishes[awaited[0]])).value_or(0));
  sort_by(awaited, [&](size_t a, size_t b) {
    return bytes_of(wishes[a]).first < bytes_of(wishes[b]).first;
  });
  size_t gates = 0;
  wait_until([&] {
    while (gates < count && locks_.try_lock(gate_of(wishes[awaited[gates]]))) ++gates;
    return !(taken = try_shares(wishes, count)).empty();
  });
  for (const size_t at : awaited) locks_.unlock(gate_of(wishes[at]));
  return taken;
}

}  // namespace gpu_sharding
