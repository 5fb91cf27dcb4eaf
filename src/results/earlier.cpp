#include "results/earlier.h"

#include <set>

#include "base/hash.h"

namespace gpu_sharding {
namespace {

std::string changes_between(const Key& earlier, const Key& key) {
  constexpr std::array<const char*, Key::kParts> kNames = {"its program or a shared library",
                                                           "its arguments",
                                                           "a file that it names",
                                                           "its INPUTS",
                                                           "its environment",
                                                           "its options",
                                                           "the wrapper",
                                                           "the device",
                                                           "the driver"};
  Strings changed;
  for (size_t part = 0; part < Key::kParts; ++part) {
    if (earlier.parts[part] != key.parts[part]) changed.emplace_back(kNames[part]);
  }
  return cat("this has changed: ", changed.empty() ? "its key" : join(changed, "; "));
}

}  // namespace

void EarlierResults::add(const Journal& journal) {
  const std::set<int64_t> clean_exits(journal.clean_exits.begin(), journal.clean_exits.end());
  std::set<std::string_view> faulty;
  for (const Fault& fault : journal.faults) faulty.insert(fault.cases.begin(), fault.cases.end());
  const auto is_replaced = [&](const auto& program) {
    return journal.closing.changed_programs.count(program.first) != 0;
  };
  for (const Attempt& attempt : journal.attempts) {
    if (attempt.is_void) continue;
    Ending ending = attempt.outcome.verdict == Verdict::Passed ? Ending::Passed : Ending::Skipped;
    if (ending == Ending::Passed && attempt.process != 0 && clean_exits.count(attempt.process) == 0)
      ending = Ending::Unconfirmed;
    if (has_any(attempt.programs(), is_replaced)) ending = Ending::Stale;
    if (attempt.outcome.verdict == Verdict::Failed || faulty.count(attempt.name) != 0)
      ending = Ending::Failed;
    entries_.push_back(
        {hash_text(attempt.name),
         attempt.key && !attempt.key->is_partial ? attempt.key.unboxed() : std::nullopt, ending});
  }
}

void EarlierResults::finish() {
  std::stable_sort(entries_.begin(), entries_.end(),
                   [](const Entry& a, const Entry& b) { return a.name_hash < b.name_hash; });
}

std::optional<std::string> EarlierResults::objection_to(uint64_t name_hash, const Key& key) const {
  auto entry =
      std::lower_bound(entries_.begin(), entries_.end(), name_hash,
                       [](const Entry& own, uint64_t wanted) { return own.name_hash < wanted; });
  bool has_passed = false;
  bool has_key = false;
  const Entry* latest = nullptr;
  for (; entry != entries_.end() && entry->name_hash == name_hash; ++entry) {
    latest = &*entry;
    if (!entry->key && entry->ending == Ending::Failed)
      return "it has failed, perhaps with this key";
    if (!entry->key || entry->key->whole != key.whole) continue;
    if (entry->ending == Ending::Failed) return "it has failed with this key, or its process has";
    if (entry->ending == Ending::Skipped) return "it has skipped itself or failed as expected";
    if (entry->ending == Ending::Stale) return "its program was replaced during the earlier run";
    has_key = true;
    has_passed = has_passed || entry->ending == Ending::Passed;
  }
  if (has_passed) return std::nullopt;
  if (has_key) return "it has passed, but its process did not end well";
  if (latest == nullptr) return "the earlier results do not have it";
  if (latest->key) return changes_between(*latest->key, key);
  return "its earlier result has no key, as when it changes a file that it names";
}

}  // namespace gpu_sharding
