#include "report/trends.h"

#include "base/number.h"
#include "report/merge.h"

namespace gpu_sharding {
namespace {

std::string label_at(const Trends& trends, size_t run) {
  return run_label(trends.runs[run].name, trends.runs[run].began);
}

std::string trend_text(const Trends& trends, const Trend& trend) {
  Strings troubles;
  if (trend.failed > 0) troubles.push_back("failed in " + with_commas(trend.failed));
  if (trend.flaky > 0) troubles.push_back("was flaky in " + with_commas(trend.flaky));
  std::string text = cat("    ", join(troubles, " and "), " of ", count_of(trend.runs, "run"),
                         ", first in ", label_at(trends, trend.since.value_or(0)), "\n");
  if (!trend.failing_since) return text + (trend.failed > 0 ? "    passed when it last ran\n" : "");
  return cat(text, "    has failed since ", label_at(trends, *trend.failing_since), "; ",
             trend.last_passed ? "last passed in " + label_at(trends, *trend.last_passed)
                               : "has passed in none of them",
             "\n");
}

Json run_json(const Trends& trends, const std::optional<size_t>& at) {
  if (!at) return {};
  return Json::Object{{"run", trends.runs[*at].name}, {"began", trends.runs[*at].began}};
}

}  // namespace

std::string trends_text(const Trends& trends, Style style) {
  // One fault often gives many cases the same story, which is then told once. The order is that
  // of those that still fail, and then of the most trouble.
  std::map<std::tuple<bool, int64_t, std::string>, std::string> troubled;
  size_t steady = 0;
  for (const auto& [lane, cases] : trends.by_lane) {
    for (const auto& [name, trend] : cases) {
      if (!trend.since) {
        ++steady;
        continue;
      }
      const std::string title =
          printable(trends.by_lane.size() > 1 ? cat(name, " on ", lane) : name);
      troubled[{!trend.failing_since, -static_cast<int64_t>(trend.failed + trend.flaky),
                trend_text(trends, trend)}] +=
          (trend.failing_since ? style.bad(title) : style.strong(title)) + "\n";
    }
  }
  std::string text = count_of(trends.runs.size(), "run");
  if (!trends.runs.empty())
    text += ", the latest being " + label_at(trends, trends.runs.size() - 1);
  text = printable(text) + "\n";
  for (const std::string& note : trends.notes)
    text += cat(style.doubtful("Note: "), printable(note), "\n");
  for (const auto& [story, titles] : troubled)
    text += cat("\n", titles, printable(std::get<2>(story)));
  return cat(text, "\n", count_of(steady, troubled.empty() ? "case" : "other case"),
             " had no failure in any run.\n");
}

std::string trends_json_text(const Trends& trends) {
  Json::Array runs;
  for (size_t at = 0; at < trends.runs.size(); ++at) runs.push_back(run_json(trends, at));
  Strings lines;
  for (const auto& [lane, cases] : trends.by_lane) {
    for (const auto& [name, trend] : cases) {
      lines.push_back(Json(Json::Object{{"name", name},
                                        {"lane", lane},
                                        {"runs", trend.runs},
                                        {"failed", trend.failed},
                                        {"flaky", trend.flaky},
                                        {"since", run_json(trends, trend.since)},
                                        {"failing_since", run_json(trends, trend.failing_since)},
                                        {"last_passed", run_json(trends, trend.last_passed)}})
                          .dump());
    }
  }
  return cat(R"({"version": 1, "runs": )", Json(runs).dump(),
             ", \"notes\": ", Json(trends.notes).dump(), ", \"cases\": [\n", join(lines, ",\n"),
             "\n]}\n");
}

}  // namespace gpu_sharding
