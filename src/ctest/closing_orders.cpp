#include "ctest/closing_orders.h"

#include "base/hash.h"
#include "base/json.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

bool tests_a_gpu_here(const Plan& plan, const CasePlan& planned) {
  return planned.on_gpu && plan.is_own(planned) && !planned.serves_fixture;
}

/// The orders travel in a variable, which has no room for many names.
std::string write_names(const Json& names, const std::string& folder) {
  const std::string text = names.dump();
  std::string path = cat(folder, "/levels/", hash_text(text) / 2);
  os::write_file(path, text);
  return path;
}

}  // namespace

std::string orders_to_text(const ClosingOrders& orders) {
  return Json(Json::Object{{"journal", orders.journal},
                           {"folder", orders.folder},
                           {"process", orders.process},
                           {"has_stop_time", orders.has_stop_time},
                           {"excuses_empty_run", orders.excuses_empty_run},
                           {"needs_gpu_pass", orders.needs_gpu_pass},
                           {"levels_file", orders.levels_file},
                           {"complaint", orders.complaint},
                           {"fixtures_file", orders.fixtures_file},
                           {"resumed_journals", orders.resumed_journals}})
      .dump();
}

ClosingOrders orders_from_text(std::string_view text) {
  const Json json = Json::parse(text);
  return {json.at("journal").string(),
          json.at("folder").string(),
          static_cast<int>(json.at("process").integer()),
          json.at("has_stop_time").boolean(),
          json.at("excuses_empty_run").boolean(),
          json.at("needs_gpu_pass").boolean(),
          json.find_string("levels_file"),
          json.find_string("complaint"),
          json.find_string("fixtures_file"),
          json.at("resumed_journals").strings()};
}

void add_closing_test(Tests& tests, Strings labels) {
  // Each tree has a fixture of the same name, so in an outer tree each check waits for them all.
  const std::string fixture = "gpu_sharding_closing";
  for (Test& test : tests) {
    if (!test.disabled) test.add_to_list("FIXTURES_REQUIRED", fixture);
  }
  tests.push_back(
      {kClosingTest, {"close"}, std::move(labels), false, {{"FIXTURES_CLEANUP", fixture}}});
}

bool covers_a_level(const Plan& plan, const CaseNumbers& cases,
                    const std::set<std::string>& ignored) {
  LevelSet present = 0;
  LevelSet incomplete = 0;
  for (size_t matrix = 0; matrix < cases.size(); ++matrix) {
    const MatrixPlan& part = plan.matrices[matrix];
    auto next = cases[matrix].begin();
    for (CaseNumber number = 0; number < part.cases.size(); ++number) {
      const bool is_there = next != cases[matrix].end() && *next == number;
      if (is_there) ++next;
      const CasePlan& planned = part.cases[number];
      if (!tests_a_gpu_here(plan, planned)) continue;
      if (!is_there && !ignored.empty() &&
          ignored.count(Case(*part.set, plan.machine, number).test_name()) != 0)
        continue;
      (is_there ? present : incomplete) |= planned.levels;
    }
  }
  return (present & ~incomplete) != 0;
}

std::string write_levels(const Plan& plan, const std::string& folder) {
  std::vector<Strings> levels(plan.settings.levels.size());
  for (const MatrixPlan& part : plan.matrices) {
    for_each_case(
        plan, part, [&](const CasePlan& planned) { return tests_a_gpu_here(plan, planned); },
        [&](const Case& current, const CasePlan& planned) {
          for (size_t level = 0; level < levels.size(); ++level) {
            if ((planned.levels & level_bit(level)) != 0) levels[level].push_back(current.name());
          }
        });
  }
  return write_names(Json::Array(levels.begin(), levels.end()), folder);
}

std::optional<std::string> write_adopted_fixtures(const Tests& tests, const std::string& folder) {
  Json::Array names;
  for (const Test& test : tests) {
    if (test.adopted && !test.disabled && test.serves_fixture())
      names.emplace_back(test.adopted_case);
  }
  return names.empty() ? std::nullopt : std::optional(write_names(names, folder));
}

std::set<std::string> adopted_fixtures(const ClosingOrders& orders) {
  if (!orders.fixtures_file) return {};
  const Json json = Json::parse(os::read_file(*orders.fixtures_file));
  std::set<std::string> names;
  for (const Json& name : json.array()) names.insert(name.string());
  return names;
}

bool covers_a_level(const std::string& levels_file, const Strings& names) {
  const std::set<std::string_view> present(names.begin(), names.end());
  const auto is_present = [&](const Json& name) { return present.count(name.string()) != 0; };
  const Json levels = Json::parse(os::read_file(levels_file));
  return has_any(levels.array(), [&](const Json& level) {
    return !level.array().empty() && has_only(level.array(), is_present);
  });
}

}  // namespace gpu_sharding
