#include "report/changes.h"

#include "base/number.h"
#include "base/stored.h"
#include "report/wording.h"

namespace gpu_sharding {
namespace {

/// Costs, by case name.
using LevelCases = std::map<std::string, double>;
using Levels = std::map<std::string, LevelCases>;

Levels saved_levels(const Json& list) {
  require_version(list, 1);
  const Json::Array& cases = list.at("cases").array();
  Levels levels;
  for (const Json& entry : cases) {
    for (const std::string& level : entry.at("levels").strings())
      levels[level][entry.at("name").string()] = entry.at("cost").number();
  }
  for (const auto& [level, totals] : list.at("coverage").object()) {
    if (static_cast<size_t>(totals.at("cases").integer()) != levels[level].size())
      throw Error(cat("it lacks some cases of ", level),
                  "save it without --deselect-not-run, or for all levels and shards");
  }
  return levels;
}

Levels planned_levels(const Plan& plan) {
  Levels levels;
  for (const MatrixPlan& part : plan.matrices) {
    for_each_case(
        plan, part, [](const CasePlan& planned) { return planned.levels != 0; },
        [&](const Case& current, const CasePlan& planned) {
          for (const std::string& level : level_names(plan.settings.levels, planned.levels))
            levels[level][current.name()] = planned.cost;
        });
  }
  return levels;
}

struct CasesAndSeconds {
  Strings names;
  double seconds = 0;

  Json json() const { return Json::Object{{"cases", names}, {"seconds", seconds}}; }
  std::string text() const {
    return cat(count_of(names.size(), "case"), " (", format_duration(seconds), ")");
  }
};

CasesAndSeconds without(const LevelCases& cases, const LevelCases& others) {
  CasesAndSeconds portion;
  for (const auto& [name, seconds] : cases) {
    if (others.count(name) != 0) continue;
    portion.names.push_back(name);
    portion.seconds += seconds;
  }
  return portion;
}

std::string portion_lines(const std::string& verb, const CasesAndSeconds& portion) {
  constexpr size_t kMostNames = 5;
  if (portion.names.empty()) return "";
  return cat("  ", verb, " ", portion.text(), "\n",
             printable(indented(shortened(portion.names, kMostNames), 4)));
}

}  // namespace

Changes changes_since(const Json& saved_list, const Plan& plan, Style style) {
  Levels before = saved_levels(saved_list);
  Levels after = planned_levels(plan);
  Strings names = plan.settings.levels;
  for (const auto& [name, cases] : before) {
    if (!has(names, name)) names.push_back(name);
  }
  if (plan.settings.level) names = {plan.settings.levels[*plan.settings.level]};

  std::string text;
  Json::Object json;
  for (const std::string& level : names) {
    const CasesAndSeconds was = without(before[level], {});
    const CasesAndSeconds is = without(after[level], {});
    const CasesAndSeconds added = without(after[level], before[level]);
    const CasesAndSeconds removed = without(before[level], after[level]);
    const bool same = added.names.empty() && removed.names.empty() && was.text() == is.text();
    text +=
        cat(style.strong(printable(level)), ": ",
            same ? "unchanged, " : was.text() + " before, now ", is.text(), "\n",
            portion_lines(style.good("adds"), added), portion_lines(style.bad("removes"), removed));
    const auto totals = [](const CasesAndSeconds& all) {
      return Json::Object{{"cases", all.names.size()}, {"seconds", all.seconds}};
    };
    json.emplace_back(level, Json::Object{{"before", totals(was)},
                                          {"after", totals(is)},
                                          {"added", added.json()},
                                          {"removed", removed.json()}});
  }
  return {text, json};
}

}  // namespace gpu_sharding
