#include "results/reruns.h"

#include "journal/roster.h"

namespace gpu_sharding {
namespace {

/// Says whether all that a start was to run in one shard has ended well.
bool went_well(const Journal& journal, uint32_t shard) {
  if (!journal.roster || !journal.damage.empty() || !journal.header->alarms.empty()) return false;
  std::set<std::string_view> recorded;
  for (const Attempt& attempt : journal.attempts) {
    if (attempt.outcome.verdict == Verdict::Failed) return false;
    recorded.insert(attempt.name);
  }
  bool has_all = true;
  for (const Roster::Matrix& matrix : roster_from_text(*journal.roster).matrices) {
    matrix.for_each_planned([&](size_t combination, uint32_t own) {
      has_all = has_all && (own != shard || recorded.count(matrix.case_name(combination)) != 0);
    });
  }
  return has_all;
}

/// Says whether a rerun selects what some shard did in its first start.
bool matches_a_first_start(const JournalHeader& rerun, const Run& run) {
  return std::any_of(run.journals.begin(), run.journals.end(), [&](const Journal& other) {
    return other.header->purpose == JournalHeader::Purpose::First &&
           other.header->selection == rerun.selection;
  });
}

bool replaces_shard(const JournalHeader& later, const Journal& earlier, uint32_t shard,
                    const Run& run) {
  const JournalHeader& before = *earlier.header;
  if (later.shard_count != before.shard_count || !has(later.shards, shard)) return false;
  const bool same_work = later.selection == before.selection || !before.alarms.empty();
  if (later.purpose == JournalHeader::Purpose::RerunShards)
    return same_work || matches_a_first_start(later, run);
  // Not every CI service says that a job is a retry. In a named run, a shard that went wrong and
  // starts again is taken to be one.
  return later.run && same_work && !went_well(earlier, shard);
}

}  // namespace

ShardReruns::ShardReruns(const Run& run) {
  for (auto earlier = run.journals.begin(); earlier != run.journals.end(); ++earlier) {
    const JournalHeader* start = earlier->header.get();
    size_t count = 0;
    for (const uint32_t shard : start->shards) {
      const auto replaces = [&](const Journal& later) {
        return replaces_shard(*later.header, *earlier, shard, run);
      };
      if (std::any_of(earlier + 1, run.journals.end(), replaces) &&
          replaced_.emplace(start, shard).second)
        ++count;
    }
    if (count > 0 && count == start->shards.size()) wholly_replaced_.insert(start);
  }
}

std::vector<uint32_t> ShardReruns::shards() const {
  std::set<uint32_t> shards;
  for (const auto& [start, shard] : replaced_) shards.insert(shard);
  return {shards.begin(), shards.end()};
}

}  // namespace gpu_sharding
