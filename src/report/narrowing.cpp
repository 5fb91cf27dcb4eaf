#include "report/narrowing.h"

#include <array>

#include "base/number.h"
#include "report/wording.h"

namespace gpu_sharding {
namespace {

using Result = Narrowing::Result;

/// Returns a headline, and then the lines that go below it.
Strings findings_of(const NarrowedCase& narrowed) {
  const Narrowing& found = narrowed.found;
  const std::string condition = found.condition.value_or("");
  const std::string smallest = "smallest: " + narrowed.smallest.value_or("");
  const std::string other = narrowed.other.value_or("");
  const std::string mattering = found.parameters.empty()
                                    ? "no parameter is known to matter"
                                    : "these parameters matter: " + join(found.parameters, ", ");
  switch (found.result) {
    case Result::Narrowed:
      return {condition == "true" ? "every case that ran fails, whatever its values"
                                  : "cases fail where " + condition,
              smallest, narrowed.note};
    case Result::Passes:
      return {
          "the case passes here, so there is nothing to narrow",
          "it may need another device, other cases beside it or before it, or it may fail rarely"};
    case Result::Skips:
      return {"the case is skipped here, so there is nothing to narrow", narrowed.note};
    case Result::Flaky:
      return {"the failure is flaky, so its cause cannot be narrowed",
              "this case ended differently when it ran again: " + other};
    case Result::SeveralCauses:
      if (!found.condition)
        return {
            "the failure has more than one cause, or one that relates several parameters, such as "
            "m * n > 4096",
            "no condition on single parameters explains the runs", mattering};
      return {"the failure has more than one cause, or one that relates several parameters",
              cat("cases fail where ", condition, ", but others fail too"), smallest,
              "for the next cause: " + narrow_command(other)};
    case Result::Unfinished: break;
  }
  return {"the cause is not known yet", mattering, "allow more runs with --max-runs"};
}

}  // namespace

std::string narrowing_text(const NarrowedCase& narrowed, Style style) {
  Strings lines = findings_of(narrowed);
  const std::string headline = printable(cat(narrowed.matrix, ": ", lines[0]));
  lines.erase(lines.begin());
  if (narrowed.found.condition && narrowed.ways_of_failing.size() > 1) {
    const Strings ways(narrowed.ways_of_failing.begin(), narrowed.ways_of_failing.end());
    lines.push_back("the cases did not all fail in the same way: " +
                    join(shortened(ways, 3), "; "));
  }
  const size_t untried = narrowed.found.untried_values;
  lines.push_back(cat(count_of(narrowed.found.runs, "run"),
                      narrowed.skipped_runs == 0
                          ? ""
                          : cat(", of which ", with_commas(narrowed.skipped_runs), " were skipped"),
                      untried == 0 ? ""
                                   : cat("; the condition is inferred for ",
                                         count_of(untried, "value"), " that it did not try")));
  return cat(style.strong(headline), "\n", printable(indented(lines, 4)));
}

Json narrowing_json(const NarrowedCase& narrowed) {
  constexpr std::array kNames = {"narrowed", "passes",         "skipped",
                                 "flaky",    "several_causes", "unfinished"};
  const Narrowing& found = narrowed.found;
  const bool is_narrowed = found.result == Result::Narrowed;
  return Json::Object{{"version", 1},
                      {"case", narrowed.name},
                      {"matrix", narrowed.matrix},
                      {"result", kNames[static_cast<size_t>(found.result)]},
                      {"when", is_narrowed ? Json(found.condition) : Json()},
                      {"smallest", narrowed.smallest},
                      {"runs", found.runs},
                      {"one_cause", is_narrowed ? Json() : Json(found.condition)},
                      {"other", narrowed.other},
                      {"parameters", found.parameters},
                      {"untried_values", found.untried_values}};
}

std::string narrow_command(std::string_view name) {
  return shell_line({"gpu-sharding", "narrow", std::string(name)});
}

}  // namespace gpu_sharding
