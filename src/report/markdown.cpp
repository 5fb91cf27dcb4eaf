#include "report/markdown.h"

#include "base/number.h"
#include "report/mishaps.h"
#include "report/narrowing.h"
#include "report/wording.h"

namespace gpu_sharding {
namespace {

constexpr size_t kMostInAList = 50;

/// Returns at least `least` backticks, and more than the text has in a row.
std::string backticks_around(std::string_view text, size_t least) {
  size_t row = 0;
  for (const char c : text) {
    row = c == '`' ? row + 1 : 0;
    least = std::max(least, row + 1);
  }
  std::string backticks(least, '`');
  return backticks;
}

std::string code_span(std::string_view raw) {
  constexpr size_t kLongestSpan = 1000;
  const std::string text = replace_all(printable(clipped(raw, kLongestSpan)), "\n", " ");
  const std::string backticks = backticks_around(text, 1);
  const char* const space = backticks.size() > 1 || text.empty() ? " " : "";
  return cat(backticks, space, text, space, backticks);
}

std::string code_fence(std::string_view raw) {
  constexpr size_t kLongestFence = 10'000;
  const std::string text =
      printable(clipped(replace_all(without_colours(raw), "\r\n", "\n"), kLongestFence));
  const std::string backticks = backticks_around(text, 3);
  return cat(backticks, "text\n", trim(text), "\n", backticks);
}

std::string code_list(const Strings& items) {
  Strings lines;
  for (const std::string& item : items) lines.push_back("- " + code_span(item));
  return join(lines, "\n");
}

class MarkdownWriter {
 public:
  explicit MarkdownWriter(const Merged& merged) : merged_(merged) {}

  std::string write(const FailureGroups& groups) {
    add_verdict();
    for (const FailedCheck& failed : merged_.failed_checks()) add_objection(failed, failed.message);
    add_lanes();
    for (const Lane& lane : merged_.lanes) {
      for (const FailedCheck& failed : lane.failed_checks) {
        if (failed.check != Check::Failed)
          add_objection(failed, merged_.in_lane(lane, failed.message));
      }
    }
    add_groups(groups);
    add_cases("New failures", [](const MergedCase& own) { return own.change == Change::New; });
    add_cases(merged_.has_baseline() ? "Old failures" : "Failures", [](const MergedCase& own) {
      return own.verdict() == FinalVerdict::Failed && own.change != Change::New;
    });
    add_cases("Fixed", [](const MergedCase& own) { return own.change == Change::Fixed; });
    add_cases("Flaky", [](const MergedCase& own) { return own.history.is_flaky(); });
    add_remarks();
    return is_cut_ ? text_ + "The rest does not fit here. See `merge --html`.\n" : text_;
  }

 private:
  /// A block is added whole or not at all, so that no fence is left open.
  void add(const std::string& block) {
    constexpr size_t kMostBytes = 900'000;
    is_cut_ = is_cut_ || text_.size() + block.size() > kMostBytes;
    if (!is_cut_ && !block.empty()) text_ += block + "\n\n";
  }

  void add_verdict() {
    const char* const passed =
        merged_.count(Change::Old) > 0 ? "✅ Passed, with only old failures" : "✅ Passed";
    add(cat("## ", merged_.passes() ? passed : "❌ Failed", ". ", counts_text(merged_.counts())));
    add(cat("Results of ", run_span(*merged_.run), "."));
    if (!merged_.has_baseline() || merged_.expectations.baseline->lanes.empty()) return;
    add(cat("Against the baseline, ", run_span(*merged_.expectations.baseline->run), ": **",
            changes_text(merged_), "**.",
            merged_.expectations.allows_old_failures ? " Old failures are allowed." : ""));
  }

  static std::string run_span(const Run& run) {
    return code_span(run_label(run.name, run.journals.front().header->began));
  }

  void add_lanes() {
    // Even within a code span, a bar would end a table's cell.
    const auto cell = [](const std::string& text) {
      return replace_all(code_span(text), "|", "\\|");
    };
    Strings rows = {"| Lane | | Cases | Flaky | Reused | Run as |", "|---|---|---|--:|--:|---|"};
    for (const Lane& lane : merged_.lanes) {
      rows.push_back(
          cat("| ", cell(lane.name), " | ", lane.failed_checks.empty() ? "✅ passed" : "❌ failed",
              " | ", counts_text(lane.counts),
              lane.count(Change::New) > 0 ? cat(" (", with_commas(lane.count(Change::New)), " new)")
                                          : "",
              " | ", with_commas(lane.flaky), " | ", with_commas(lane.reused), " | ",
              cell(lane_facts(lane)), " |"));
    }
    for (const std::string& name : merged_.missing_lanes)
      rows.push_back(cat("| ", cell(name), " | ❌ no results | | | | |"));
    add(join(rows, "\n"));
  }

  void add_objection(const FailedCheck& failed, const std::string& message) {
    constexpr size_t kMostItems = 10;
    add("### ❌ " + code_span(message));
    add(code_list(failed.lines(kMostItems)));
    if (!failed.hint.empty()) add(code_span(failed.hint));
  }

  void add_groups(const FailureGroups& groups) {
    constexpr size_t kMostGroups = 20;
    for (size_t at = 0; at < std::min(groups.size(), kMostGroups); ++at) {
      const FailureGroup& group = groups[at];
      const auto [lane, example] = group.quickest();
      const Attempt& attempt = *example->history.decisive();
      add("### " + code_span(cat(group.matrix, ": ", group.sentence())));
      add(code_list(shortened(group.remarks, kMostInAList)));
      add(cat("The quickest is ", code_span(merged_.in_lane(*lane, std::string(example->name))),
              ": ", code_span(first_line(attempt.outcome.note))));
      if (const auto command = attempt.command()) add(code_fence(*command));
      if (group.can_be_narrowed)
        add("To find the cause: " + code_span(narrow_command(example->name)));
      const std::string output = attempt.outcome.output.value_or("");
      if (!trim(output).empty())
        add(cat("<details><summary>Its output</summary>\n\n", code_fence(output),
                "\n\n</details>"));
    }
    if (groups.size() > kMostGroups)
      add(cat("And ", count_of(groups.size() - kMostGroups, "more group"), " of failures."));
  }

  void add_cases(const char* title, bool (*is_wanted)(const MergedCase&)) {
    Strings names;
    size_t count = 0;
    for (const Lane& lane : merged_.lanes) {
      for (const MergedCase& entry : lane.cases) {
        if (is_wanted(entry) && ++count <= kMostInAList)
          names.push_back(merged_.in_lane(lane, std::string(entry.name)));
      }
    }
    if (count == 0) return;
    add(cat("### ", title, ": ", with_commas(count)));
    add(code_list(names) +
        (count > names.size() ? cat("\n- and ", with_commas(count - names.size()), " more") : ""));
  }

  void add_remarks() {
    Strings retired;
    Strings notes;
    for (const Lane& lane : merged_.lanes) {
      for (const std::string& text : retirements_of(lane))
        retired.push_back(merged_.in_lane(lane, text));
      for (const std::string& note : lane.notes) notes.push_back(merged_.in_lane(lane, note));
    }
    if (!retired.empty())
      add("### Retired devices\n\n" + code_list(shortened(retired, kMostInAList)));
    if (!notes.empty()) add("### Notes\n\n" + code_list(shortened(notes, kMostInAList)));
  }

  const Merged& merged_;
  std::string text_;
  bool is_cut_ = false;
};

}  // namespace

std::string markdown_text(const Merged& merged, const FailureGroups& groups) {
  return MarkdownWriter(merged).write(groups);
}

}  // namespace gpu_sharding
