#include "project/closing.h"

#include "base/number.h"
#include "ctest/guards.h"
#include "declare/names.h"
#include "journal/writer.h"
#include "os/environment.h"
#include "os/inspection.h"
#include "project/reconcile.h"
#include "report/mishaps.h"
#include "report/wording.h"
#include "results/merged.h"

namespace gpu_sharding {
namespace {

/// Reads the journal as that of a shard's whole start, even if it reruns only some cases.
Journal read_own_journal(const std::string& path) {
  FoundJournals found = find_journals({path});
  if (found.files.empty()) throw Error("damaged results: " + found.unreadable[0].message);
  JournalHeader& start = found.files[0].header;
  if (start.reruns_cases()) start.shards = Sharding{start.shard_count, {}}.own();
  start.purpose = JournalHeader::Purpose::RerunShards;
  start.retry.reset();
  return JournalReader().read(found.files[0]);
}

[[noreturn]] void refuse(const std::string& message, const Strings& items, std::string hint) {
  constexpr size_t kMostNamed = 5;
  throw Error(cat("this run does not pass: ", message, items.empty() ? "" : ":\n",
                  indented(shortened(items, kMostNamed), 4)),
              std::move(hint));
}

/// Throws if the start's own shards are not as `merge` will want them.
void require_own_cases(const Lane& lane) {
  const std::set<uint32_t> own(lane.reference->shards.begin(), lane.reference->shards.end());
  Strings missing;
  for (const MergedCase& entry : lane.cases) {
    if (entry.verdict() == FinalVerdict::Missing && entry.planned &&
        own.count(entry.planned->shard) != 0)
      missing.emplace_back(entry.name);
  }
  if (!missing.empty())
    refuse(count_of(missing.size(), "case") + " did not run", missing,
           "--stop-time passed, a fixture failed, or CTest could not start them, as with a "
           "resource spec that lacks gpus with 100 slots");
  for (const auto& [check, message, items, hint, details] : lane.failed_checks) {
    if (has(std::array{Check::Damaged, Check::Failed, Check::Fault, Check::BadDevice}, check))
      refuse(message, items, hint);
  }
}

void require_a_test(const Lane& lane, const ClosingOrders& orders,
                    const std::vector<LoggedTest>& tests) {
  const std::string hint = "if this is intended, set GPU_SHARDING_IF_EMPTY=skip";
  const auto& selected = lane.journals.back()->closing.selected;
  if (selected && selected->empty()) {
    // One shard of several may well have none of the cases.
    const auto is_empty_level = [](const LoggedTest& test) {
      return starts_with(test.name, cat(kOwnTestPrefix, kEmptyLevelStem));
    };
    // A disabled test has no command.
    const auto is_plain_test = [](const LoggedTest& test) {
      return !starts_with(test.name, kOwnTestPrefix) && !starts_with(test.command, "\"\"");
    };
    if (has_any(tests, is_empty_level) ||
        (lane.reference->shard_count == 1 && !has_any(tests, is_plain_test)))
      refuse("CTest has selected no case", {}, hint);
  }
  const bool is_whole_level = selected && orders.levels_file
                                  ? covers_a_level(*orders.levels_file, *selected)
                                  : orders.needs_gpu_pass;
  Strings skipped;
  for (const MergedCase& entry : lane.cases) {
    const Attempt* attempt = entry.history.decisive();
    if (attempt == nullptr || attempt->gpus() == 0 || lane.is_fixture(entry)) continue;
    if (entry.verdict() != FinalVerdict::Skipped) return;
    skipped.emplace_back(entry.name);
  }
  if (is_whole_level && !skipped.empty()) refuse("every GPU case skipped itself", skipped, hint);
}

}  // namespace

void close_start(const std::optional<std::string>& given, const Sink& tell) {
  const std::string text = given.value_or(os::variable(kOrdersVariable).value_or(""));
  if (text.empty()) return;
  const ClosingOrders orders = orders_from_text(text);
  // A CTest that one of the tests has started inherits the variable.
  if (!given && orders.process != os::parent_process()) return;

  const auto logged = tests_tried_by(orders.process);
  const std::vector<LoggedTest> tests = logged.value_or(std::vector<LoggedTest>());
  Run run{std::nullopt, {}};
  run.journals.push_back(read_own_journal(orders.journal));
  const std::vector<Record> records = reconcile(orders, run.journals[0], logged);
  if (!records.empty()) append_records(orders.journal, records);
  if (!records.empty()) {
    run.journals.clear();
    run.journals.push_back(read_own_journal(orders.journal));
  }
  // A failure of an earlier start may stand, or make a case flaky.
  for (const JournalFile& file : find_any_journals(orders.resumed_journals).files)
    run.journals.insert(run.journals.end() - 1, JournalReader().read(file));
  const Merged merged = merge_run(run);
  tell(mishaps_text(merged.lanes[0], Style()));
  // If CTest is failing anyway, a second complaint would only hide the first.
  if (has_any(tests, [](const auto& test) { return test.failure; })) return;

  if (orders.complaint) refuse(std::string(trim(*orders.complaint)), {}, "");
  require_own_cases(merged.lanes[0]);
  if (!orders.excuses_empty_run) require_a_test(merged.lanes[0], orders, tests);
}

}  // namespace gpu_sharding
