#include "launch/device_pool.h"

#include "launch/health.h"
#include "launch/visibility.h"
#include "os/environment.h"
#include "os/files.h"

namespace gpu_sharding {

DevicePool::DevicePool(const Job& test, Sink tell)
    : test_(test), tell_(std::move(tell)), visibility_(test.visibility) {
  if (!test.recording || !test.devices || !visibility_) return;
  const auto text = os::variable(test.recording->policy_variable());
  if (!text || text->empty()) return;
  policy_ = policy_from_text(*text);
  const DeviceRequest& request = *test.devices;
  const Strings own = ids_for(request);
  for (const std::string& id : own) members_.push_back({request.vendor, id, ""});
  for (const Member& member : policy_.devices) {
    if (member.vendor != request.vendor) continue;
    const auto place =
        static_cast<size_t>(std::find(own.begin(), own.end(), member.id) - own.begin());
    if (place < own.size()) {
      members_[place] = member;
    } else if (policy_.may_move &&
               (request.suitable_ids.empty() || has(request.suitable_ids, member.id))) {
      members_.push_back(member);
    }
  }
  leases_.emplace(policy_.lease_file);
}

std::string DevicePool::key_of(const Member& member) const {
  return cat(vendor_name(member.vendor), "/", member.id);
}

std::string DevicePool::name_of(const Member& member) const {
  return visibility_of(member.vendor, {member.id}).value().devices[0];
}

/// Returns the reason for each retired device, by its key.
std::map<std::string, std::string> DevicePool::retired() const {
  std::map<std::string, std::string> reasons;
  if (!can_check()) return reasons;
  for (const std::string& line :
       split(os::read_file_if_readable(policy_.retired_file).value_or(""), '\n')) {
    const size_t space = line.find(' ');
    if (space != std::string::npos) reasons.emplace(line.substr(0, space), line.substr(space + 1));
  }
  return reasons;
}

std::vector<const DevicePolicy::Member*> DevicePool::candidates() const {
  const auto reasons = retired();
  std::vector<const Member*> good;
  for (const Member& member : members_) {
    if (reasons.empty() || reasons.count(key_of(member)) == 0) good.push_back(&member);
  }
  for (auto at = avoided_.rbegin(); at != avoided_.rend(); ++at) {
    if (good.size() > test_.devices.value().count)
      good.erase(std::remove(good.begin(), good.end(), *at), good.end());
  }
  return good;
}

bool DevicePool::acquire() {
  if (!leases_) return true;
  const DeviceRequest& request = test_.devices.value();
  // The launcher that had a device before may have retired it during the wait.
  for (std::vector<const Member*> good = candidates();;) {
    if (good.size() < request.count) return false;
    std::vector<Leases::Wish> wishes;
    for (const Member* member : good) {
      wishes.push_back(
          {member->uuid.empty() ? vendor_name(member->vendor) + name_of(*member) : member->uuid,
           std::clamp(request.percent * 100 / member->slots, 1, 100)});
    }
    const auto on_wait = [&](size_t at, int holder) {
      tell_(cat("waiting for GPU ", name_of(*good[at]),
                holder > 0 ? cat(", which process ", holder, " is using") : ""));
    };
    held_.clear();
    for (const size_t at : leases_->take(wishes, request.count, on_wait)) held_.push_back(good[at]);
    good = candidates();
    if (has_only(held_, [&](const Member* own) { return has(good, own); })) break;
  }
  Strings ids;
  for (const Member* member : held_) ids.push_back(member->id);
  const auto allocation = visibility_.value().allocation;
  visibility_ = visibility_of(request.vendor, in_ascending_order(std::move(ids)));
  visibility_.value().allocation = allocation;
  return true;
}

void DevicePool::avoid_held() {
  avoided_.insert(avoided_.end(), held_.begin(), held_.end());
}

std::vector<Retirement> DevicePool::check_held() {
  std::vector<Retirement> found;
  for (size_t at = 0; can_check() && at < held_.size(); ++at) {
    const Member& member = *held_[at];
    Health health{Health::State::Bad, retired()[key_of(member)]};
    if (health.reason.empty()) {
      health =
          check_health(policy_, member.vendor, visibility_of(member.vendor, {member.id}).value());
      if (health.state == Health::State::Bad)
        os::append_or_create(policy_.retired_file, cat(key_of(member), " ", health.reason, "\n"));
    }
    if (health.state == Health::State::Unknown && !std::exchange(has_told_of_no_check_, true))
      tell_(cat("GPU ", name_of(member),
                " could not be checked, so it stays in use: ", health.reason));
    if (health.state != Health::State::Bad) continue;
    tell_(cat("GPU ", name_of(member), " is retired for this run: ", health.reason));
    found.push_back({name_of(member),
                     member.uuid.empty() ? std::nullopt : std::optional(member.uuid),
                     test_.recording.value().device, health.reason});
  }
  return found;
}

std::string DevicePool::why_none_is_left() const {
  const size_t count = test_.devices.value().count;
  std::string text = !policy_.may_move
                         ? "its GPU is retired, and it cannot move, because a preset or a script "
                           "may name a resource spec that leaves out the others"
                     : count == 1 ? "no good GPU is left"
                                  : cat("fewer than ", count, " good GPUs are left");
  const auto reasons = retired();
  for (const Member& member : members_) {
    if (const auto found = reasons.find(key_of(member)); found != reasons.end())
      text += cat("\n  GPU ", name_of(member), " is retired: ", found->second);
  }
  return text;
}

}  // namespace gpu_sharding
