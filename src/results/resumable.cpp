#include "results/resumable.h"

#include <set>

#include "base/hash.h"
#include "results/rosters.h"

namespace gpu_sharding {

bool has_nothing_left(const Journal& journal) {
  const NameIndex last = journal.last_attempts();
  bool is_done = journal.faults.empty();
  for (size_t at = 0; at < journal.attempts.size(); ++at) {
    const Attempt& attempt = journal.attempts[at];
    is_done =
        is_done && (last.find(attempt.name) != at || !(attempt.is_void || attempt.has_failed()));
  }
  if (journal.header->reruns_cases()) return is_done;
  for_each_own_case(
      journal, [&](const std::string& name, uint32_t) { is_done = is_done && last.find(name); });
  return is_done;
}

void ResumablePasses::add(const Journal& journal) {
  // A start that has got as far as running a case has recorded all that it kept.
  const bool stands_alone =
      !journal.header->reruns_cases() &&
      has_any(journal.attempts, [](const Attempt& attempt) { return !attempt.is_reused; });
  // A kill can cut the last line short. Any other damaged line may have overruled a pass.
  const bool is_damaged = journal.damage.size() > (journal.is_cut_short ? 1U : 0U);
  if (stands_alone || is_damaged) passes_.clear();
  if (is_damaged) return;
  const std::set<int64_t> clean_exits(journal.clean_exits.begin(), journal.clean_exits.end());
  const std::set<int64_t> doubtful(journal.doubtful_exits.begin(), journal.doubtful_exits.end());
  std::map<std::string_view, double> faults;
  for (const Fault& fault : journal.faults) {
    for (const std::string& name : fault.cases) faults[name] = fault.at;
  }
  for (const Attempt& attempt : journal.attempts) {
    std::optional<Pass>& pass = passes_[hash_text(attempt.name)] = std::nullopt;
    const auto fault = faults.find(attempt.name);
    if (attempt.outcome.verdict != Verdict::Passed || attempt.is_void || !attempt.key ||
        doubtful.count(attempt.process) != 0 ||
        (fault != faults.end() && attempt.began <= fault->second))
      continue;
    pass = {*attempt.key, attempt.circumstances,
            clean_exits.count(attempt.process) == 0 ? attempt.process : 0};
  }
}

void ResumablePasses::add_failures(const Journal& journal) {
  for (const Attempt& attempt : journal.attempts) {
    if (attempt.has_failed()) passes_[hash_text(attempt.name)].reset();
  }
}

void ResumablePasses::require_whole_keys() {
  for (auto& [hash, pass] : passes_) {
    if (pass && pass->key.is_partial) pass.reset();
  }
}

const ResumablePasses::Pass* ResumablePasses::find(uint64_t name_hash) const {
  const auto found = passes_.find(name_hash);
  if (found == passes_.end()) return nullptr;
  const std::optional<Pass>& pass = found->second;
  return pass ? &*pass : nullptr;
}

}  // namespace gpu_sharding
