#include "report/html.h"

#include <cmath>

#include "base/number.h"
#include "report/merge_json.h"
#include "report/page_texts.h"
#include "report/wording.h"

// The data is written for `page/data.js`, and is no format for others. Its long lists are plain
// numbers without spaces, because a run can have a million cases.
namespace gpu_sharding {
namespace {

constexpr size_t kLargestPage = 19'000'000;

/// The starts of CTest, and the rows of the timeline: one for each start and device that it used.
class Timeline {
 public:
  explicit Timeline(const Merged& merged) {
    for (size_t number = 0; number < merged.lanes.size(); ++number) {
      const Lane& lane = merged.lanes[number];
      for (const Journal* journal : lane.starts.journals) {
        const JournalHeader& start = *journal->header;
        positions_.emplace(&start, starts_.size());
        starts_.emplace_back(Json::Object{{"lane", number},
                                          {"host", start.host},
                                          {"path", journal->path},
                                          {"shards", shards_to_json(start.shards)},
                                          {"rerun", start.reruns_cases()},
                                          {"replaced", !has(lane.journals, journal)}});
      }
    }
  }

  /// Returns the attempt's rows. A case of several devices is in several.
  std::string rows_of(const Attempt& attempt) {
    Strings numbers;
    const size_t start = positions_.at(attempt.start);
    const std::string none = attempt.gpus() > 0 ? "any" : "host";
    for (const std::string& device : split(attempt.visible().value_or(none), ',')) {
      const auto [entry, is_new] = numbers_.try_emplace({start, device}, rows_.size());
      if (is_new)
        rows_.emplace_back(
            Json::Object{{"start", start}, {"device", device}, {"model", attempt.device()}});
      numbers.push_back(cat(entry->second));
    }
    return cat("[", join(numbers, ","), "]");
  }

  const Json::Array& starts() const { return starts_; }
  const Json::Array& rows() const { return rows_; }

 private:
  std::map<const JournalHeader*, size_t> positions_;
  std::map<std::pair<size_t, std::string>, size_t> numbers_;
  Json::Array starts_;
  Json::Array rows_;
};

/// Returns a bit for each of the `MARKS` of `page/data.js` that the case has.
size_t marks_of(const MergedCase& entry) {
  const History& history = entry.history;
  const std::array<bool, 7> marks = {entry.change == Change::New,
                                     entry.change == Change::Old,
                                     entry.change == Change::Fixed,
                                     history.is_flaky(),
                                     entry.is_slower,
                                     history.is_reused(),
                                     !entry.earlier_verdicts().empty() && !history.is_reused()};
  size_t bits = 0;
  for (size_t at = 0; at < marks.size(); ++at) bits |= size_t{marks[at]} << at;
  return bits;
}

/// Returns each case's verdict and marks, and then its rows of the timeline, when it began and its
/// seconds, as far as it has them.
std::string results_text(const Lane& lane, Timeline& timeline) {
  const auto rounded = [](double seconds) {
    return format_number(std::round(seconds * 1e4) / 1e4);
  };
  std::string text;
  for (const MergedCase& entry : lane.cases) {
    text += cat(text.empty() ? "[" : ",[", static_cast<int>(entry.verdict()), ",", marks_of(entry));
    const Attempt* attempt = entry.history.decisive();
    if (attempt != nullptr && !attempt->is_reused) {
      text += cat(",", timeline.rows_of(*attempt), ",",
                  rounded(std::clamp(attempt->began - attempt->start->began, 0.0, 1e9)));
      if (const auto seconds = attempt->outcome.seconds)
        text += "," + rounded(std::clamp(*seconds, 0.0, 1e9));
    }
    text += "]";
  }
  return cat("[", text, "]");
}

/// Returns for each case 1 if its texts are cut and else 0, in an array with their positions if it
/// has any.
std::string texts_text(const Lane& lane, const PageTexts& texts) {
  Strings items;
  for (const MergedCase& entry : lane.cases) {
    const auto [positions, is_whole] = texts.of(entry);
    std::string& item = items.emplace_back(is_whole ? "0" : "1");
    if (has_only(positions, [](size_t position) { return position == 0; })) continue;
    for (const size_t position : positions) item += cat(",", position);
    item = cat("[", item, "]");
  }
  return cat("[", join(items, ","), "]");
}

std::string lane_data(const Lane& lane, Timeline& timeline) {
  Strings unplanned;
  for (const MergedCase& entry : lane.cases) {
    if (!entry.planned) unplanned.emplace_back(entry.name);
  }
  return cat("{\"facts\": ", script_json(lane_facts(lane)),
             ", \"unplanned\": ", script_json(unplanned),
             ",\n\"roster\": ", replace_all(roster_to_text(lane.roster), "<", "\\u003c"),
             ",\n\"results\": ", results_text(lane, timeline), "}");
}

/// If an objection's items are cases, it has their positions in the lane too.
Json page_objection(const FailedCheck& failed, const Merged& merged, const Lane* lane) {
  constexpr size_t kMostLines = 100;
  constexpr size_t kLongestLine = 1000;
  Strings lines = failed.lines(kMostLines);
  for (std::string& line : lines) line = clipped(line, kLongestLine);
  Json::Array cases;
  if (lane != nullptr && !failed.items.empty()) {
    const NameIndex positions = lane->index();
    for (const std::string& item : failed.items) {
      if (const auto position = positions.find(item)) cases.emplace_back(*position);
    }
  }
  return Json::Object{
      {"message", lane == nullptr ? failed.message : merged.in_lane(*lane, failed.message)},
      {"hint", failed.hint},
      {"lines", lines},
      {"lane", lane == nullptr ? Json() : Json(lane - merged.lanes.data())},
      {"cases", cases.size() == failed.items.size() ? cases : Json::Array()}};
}

Json page_summary(const Merged& merged, const FailureGroups& groups) {
  Json::Array objections;
  for (const FailedCheck& failed : merged.failed_checks())
    objections.push_back(page_objection(failed, merged, nullptr));
  for (const Lane& lane : merged.lanes) {
    for (const FailedCheck& failed : lane.failed_checks) {
      if (failed.check != Check::Failed)
        objections.push_back(page_objection(failed, merged, &lane));
    }
  }
  Json::Object summary = merge_summary_json(merged, groups);
  for (auto& [name, value] : summary) {
    if (name == "objections") value = objections;
  }
  return summary;
}

}  // namespace

std::string html_text(const Merged& merged, const FailureGroups& groups) {
  constexpr size_t kMostGroups = 200;
  constexpr size_t kLeastRoomForTexts = 2'000'000;
  const FailureGroups shown(groups.begin(), groups.begin() + static_cast<std::ptrdiff_t>(std::min(
                                                                 groups.size(), kMostGroups)));
  Timeline timeline(merged);
  Strings lanes;
  size_t cases = 0;
  for (const Lane& lane : merged.lanes) {
    lanes.push_back(lane_data(lane, timeline));
    cases += lane.cases.size();
  }
  std::string data = cat(
      "{\"summary\": ", script_json(page_summary(merged, shown)), ", \"groups\": ", groups.size(),
      ",\n\"starts\": ", script_json(timeline.starts()),
      ",\n\"tracks\": ", script_json(timeline.rows()), ",\n\"lanes\": [", join(lanes, ",\n"), "]");
  const size_t used = page_template().size() + data.size() + 2 * cases;
  const PageTexts texts(merged, shown,
                        kLargestPage - std::min(used, kLargestPage - kLeastRoomForTexts));
  lanes.clear();
  for (const Lane& lane : merged.lanes) lanes.push_back(texts_text(lane, texts));
  data += cat(",\n\"textsOfCases\": [", join(lanes, ",\n"), "],\n\"texts\": ", texts.table(), "}");
  return replace_all(page_template(), "/*DATA*/", data);
}

}  // namespace gpu_sharding
