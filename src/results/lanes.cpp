#include "results/lanes.h"

#include "base/error.h"
#include "device/datasheet.h"

namespace gpu_sharding {
namespace {

using Journals = std::vector<const Journal*>;
using Purpose = JournalHeader::Purpose;

/// A build's name, and the short names of the kinds of device.
using LaneKey = std::pair<std::string, Strings>;

LaneKey key_of(const JournalHeader& start) {
  return {start.build_name, short_names(start.device_kinds)};
}

bool has_every_shard(const Journals& journals) {
  std::map<uint32_t, std::set<uint32_t>> started;
  for (const Journal* journal : journals) {
    const JournalHeader& start = *journal->header;
    auto& shards = started[start.shard_count];
    shards.insert(start.shards.begin(), start.shards.end());
    if (shards.size() == start.shard_count) return true;
  }
  return false;
}

class LaneSplitter {
 public:
  std::vector<LaneStarts> split(const Run& run) {
    Journals deviceless;
    Journals reruns;
    for (const Journal& journal : run.journals) {
      const JournalHeader& start = *journal.header;
      if (start.reruns_cases()) {
        reruns.push_back(&journal);
      } else if (start.device_kinds.empty() && !journal.alarms().empty()) {
        deviceless.push_back(&journal);
      } else {
        groups_[key_of(start)].push_back(&journal);
      }
    }
    place_deviceless(deviceless);
    if (groups_.empty()) {
      throw Error("these are only the results of ctest --rerun-failed",
                  "merge them together with those of the run that failed");
    }
    make_lanes();
    for (const Journal* rerun : reruns) place_rerun(*rerun);
    // The journals lie in the run in the order of their starts.
    for (LaneStarts& lane : lanes_) std::sort(lane.journals.begin(), lane.journals.end());
    sort_by(lanes_, [](const LaneStarts& a, const LaneStarts& b) { return a.name() < b.name(); });
    return std::move(lanes_);
  }

 private:
  /// Says whether the group has a start that tries again what `failed` could not begin. A start
  /// elsewhere may as well be another lane's job, so it counts only if it is its lane's first of
  /// that shard, and is declared a rerun or has only some shards failed so.
  static bool has_retry_of(const Journals& group, const Journal& failed, bool all_failed) {
    const JournalHeader& before = *failed.header;
    bool is_first = true;
    for (const Journal* journal : group) {
      const JournalHeader& start = *journal->header;
      if (!start.shares_a_shard(before)) continue;
      const bool is_same_build = start.build_name == before.build_name;
      const bool may_be_elsewhere =
          is_first && is_same_build && (start.purpose == Purpose::RerunShards || !all_failed);
      const bool is_there =
          start.has_place_of(before) && (is_same_build || before.build_name.empty());
      if (journal > &failed && (is_there || may_be_elsewhere)) return true;
      is_first = false;
    }
    return false;
  }

  void place_deviceless(const Journals& deviceless) {
    const bool all_failed = has_every_shard(deviceless);
    std::vector<std::pair<LaneKey, const Journal*>> places;
    for (const Journal* failed : deviceless) {
      const auto retried = std::find_if(groups_.begin(), groups_.end(), [&](const auto& group) {
        return has_retry_of(group.second, *failed, all_failed);
      });
      places.emplace_back(retried == groups_.end() ? key_of(*failed->header) : retried->first,
                          failed);
    }
    for (const auto& [key, journal] : places) groups_[key].push_back(journal);
  }

  /// Says whether the build's groups that lack shards have no first start of a shard in common.
  bool can_pool(const std::string& build) const {
    std::map<uint32_t, const LaneKey*> owners;
    for (const auto& [key, journals] : groups_) {
      if (key.first != build || has_every_shard(journals)) continue;
      for (const Journal* journal : journals) {
        for (const uint32_t shard : journal->header->shards) {
          if (journal->header->purpose == Purpose::First &&
              owners.try_emplace(shard, &key).first->second != &key)
            return false;
        }
      }
    }
    return true;
  }

  void make_lanes() {
    std::map<std::string, size_t> pools;
    for (const auto& [key, journals] : groups_) {
      size_t number = lanes_.size();
      if (!has_every_shard(journals) && can_pool(key.first))
        number = pools.try_emplace(key.first, number).first->second;
      if (number == lanes_.size()) lanes_.push_back({key.first, {}, {}});
      lane_of_[key] = number;
      LaneStarts& lane = lanes_[number];
      lane.journals.insert(lane.journals.end(), journals.begin(), journals.end());
      for (const std::string& kind : key.second) {
        if (!has(lane.devices, kind)) lane.devices.push_back(kind);
      }
    }
  }

  void place_rerun(const Journal& rerun) {
    const auto own = lane_of_.find(key_of(*rerun.header));
    if (own != lane_of_.end()) return lanes_[own->second].journals.push_back(&rerun);
    const auto is_there = [&](const LaneStarts& lane) {
      return has_any(lane.journals, [&](const Journal* journal) {
        return journal->header->has_place_of(*rerun.header);
      });
    };
    const auto found = std::find_if(lanes_.begin(), lanes_.end(), is_there);
    LaneStarts& lane = found == lanes_.end() ? lanes_.front() : *found;
    lane.journals.push_back(&rerun);
    lane.strangers.insert(rerun.header.get());
  }

  std::map<LaneKey, Journals> groups_;
  std::map<LaneKey, size_t> lane_of_;
  std::vector<LaneStarts> lanes_;
};

}  // namespace

std::string LaneStarts::name() const {
  return cat(kind(), build.empty() ? "" : " ", build);
}

std::vector<LaneStarts> split_into_lanes(const Run& run) {
  return LaneSplitter().split(run);
}

}  // namespace gpu_sharding
