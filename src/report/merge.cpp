#include "report/merge.h"

#include "base/number.h"
#include "report/wording.h"
#include "settings/sharding.h"

namespace gpu_sharding {
namespace {

constexpr size_t kMostNamed = 10;

std::string heading(const Merged& merged) {
  const Run& run = *merged.run;
  const JournalHeader& start = *merged.reference;
  const auto filters = filters_text(merged);
  return cat(run.name ? "Run " + *run.name : "Latest run", ": ", filters ? *filters + ", " : "",
             count_of(start.shard_count, "shard"), start.plan.empty() ? "" : ", plan ", start.plan,
             run.older_starts == 0
                 ? ""
                 : cat(" (left out: ", count_of(run.older_starts, "file"), " of other runs)"),
             "\n");
}

std::string reruns_text(const Merged& merged, Style style) {
  size_t again = 0;
  Strings mended;
  for (const MergedCase& entry : merged.cases) {
    if (!entry.earlier_verdicts().empty() && !entry.history.counting.empty()) ++again;
    if (entry.history.failed_before() && entry.verdict() < FinalVerdict::Missing)
      mended.push_back(entry.name);
  }
  if (again == 0 && merged.rerun_shards.empty()) return "";
  const std::string shards = shards_text(merged.rerun_shards, merged.reference->shard_count);
  return cat(
      style.doubtful("Rerun: "), merged.rerun_shards.empty() ? "" : shards + "; ",
      count_of(again, "case"), " ran again",
      mended.empty() ? "" : cat(", of which ", with_commas(mended.size()), " had failed before:"),
      "\n", indented(shortened(mended, kMostNamed), 4));
}

std::string group_text(const FailureGroup& group, Style style) {
  const MergedCase& example = group.quickest();
  const Attempt& attempt = *example.history.decisive();
  const std::string& note = attempt.outcome.note;
  return cat("\n", style.strong(cat(group.matrix, ": ", group.sentence())), "\n",
             indented(group.remarks, 4),
             indented({cat(group.failures.size() > 1 ? "quickest: " : "", example.name),
                       note.substr(0, note.find('\n')), attempt.command.value_or("")},
                      4));
}

Json case_json(const MergedCase& entry) {
  static const Attempt none;
  const Attempt* decisive = entry.history.decisive();
  const Attempt& attempt = decisive == nullptr ? none : *decisive;
  return Json::Object{{"name", entry.name},
                      {"verdict", final_verdict_name(entry.verdict())},
                      {"shard", entry.planned ? Json(entry.planned->shard + 1) : Json()},
                      {"seconds", attempt.outcome.seconds},
                      {"host", decisive == nullptr ? Json() : Json(attempt.start->host)},
                      {"device", attempt.device},
                      {"note", attempt.outcome.note},
                      {"earlier", entry.earlier_verdicts()}};
}

/// Returns text such as `72 cases: 70 passed, 2 failed`.
std::string counts_text(const Merged& merged) {
  Strings parts;
  for (size_t verdict = 0; verdict < kFinalVerdicts; ++verdict) {
    if (merged.counts[verdict] == 0) continue;
    parts.push_back(cat(with_commas(merged.counts[verdict]), " ",
                        final_verdict_name(static_cast<FinalVerdict>(verdict))));
  }
  return cat(count_of(merged.cases.size(), "case"), parts.empty() ? "" : ": ", join(parts, ", "));
}

}  // namespace

std::optional<std::string> filters_text(const Merged& merged) {
  const std::string filters = merged.reference->filters.value_or("");
  const std::string& directory = merged.reference->directory;
  const std::string text =
      cat(filters.empty() ? "" : " ", filters, directory.size() > 1 ? " in " + directory : "");
  return text.empty() ? std::nullopt : std::optional("ctest" + text);
}

std::string merge_text(const Merged& merged, const FailureGroups& groups, Style style) {
  constexpr size_t kMostGroups = 30;
  std::string text = heading(merged) + reruns_text(merged, style);
  for (const std::string& note : merged.notes) text += cat(style.doubtful("Note: "), note, "\n");
  for (const auto& [check, message, items, hint] : merged.failed_checks) {
    text += cat("\n", style.bad(message), items.empty() ? "" : ":", "\n",
                indented(shortened(items, kMostNamed), 4), hint.empty() ? "" : indented({hint}, 2));
  }
  for (size_t i = 0; i < std::min(groups.size(), kMostGroups); ++i)
    text += group_text(groups[i], style);
  if (groups.size() > kMostGroups)
    text += cat("\nand ", count_of(groups.size() - kMostGroups, "more group"), "; see --html\n");
  return cat(text, merged.passes() ? style.good("PASSED") : "\n" + style.bad("FAILED"), ". ",
             counts_text(merged), ".\n");
}

Json::Object merge_summary_json(const Merged& merged, const FailureGroups& groups) {
  Json::Object counts;
  for (size_t verdict = 0; verdict < kFinalVerdicts; ++verdict)
    counts.emplace_back(final_verdict_name(static_cast<FinalVerdict>(verdict)),
                        merged.counts[verdict]);
  Json::Array objections;
  for (const auto& [check, message, items, hint] : merged.failed_checks) {
    objections.emplace_back(Json::Object{
        {"kind", check_name(check)}, {"message", message}, {"items", items}, {"hint", hint}});
  }
  Json::Array patterns;
  for (const FailureGroup& group : groups) {
    patterns.emplace_back(Json::Object{{"matrix", group.matrix},
                                       {"when", group.condition},
                                       {"failed", group.failures.size()},
                                       {"cases", group.cases},
                                       {"text", group.sentence()},
                                       {"remarks", group.remarks},
                                       {"quickest", group.quickest().name},
                                       {"command", group.quickest().history.decisive()->command}});
  }
  Json::Array reruns;
  for (const uint32_t shard : merged.rerun_shards) reruns.emplace_back(shard + 1);
  return {{"version", 1},
          {"passed", merged.passes()},
          {"run", merged.run->name},
          {"plan", merged.reference->plan},
          {"shards", merged.reference->shard_count},
          {"rerun_shards", reruns},
          {"counts", counts},
          {"objections", objections},
          {"notes", merged.notes},
          {"patterns", patterns}};
}

std::string merge_json_text(const Merged& merged, const FailureGroups& groups) {
  std::string text = Json(merge_summary_json(merged, groups)).dump();
  text.pop_back();
  Strings lines;
  for (const MergedCase& entry : merged.cases) lines.push_back(case_json(entry).dump());
  return cat(text, ", \"cases\": [\n", join(lines, ",\n"), "\n]}\n");
}

}  // namespace gpu_sharding
