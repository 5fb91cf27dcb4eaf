#include "project/adopted_build.h"

#include "declare/declare.h"
#include "os/process.h"
#include "plan/variants.h"
#include "project/devices.h"
#include "project/discovery.h"
#include "project/sample_memory.h"
#include "project/settings.h"
#include "project/tree.h"

namespace gpu_sharding {
namespace {

class AdoptedBuilder {
 public:
  AdoptedBuilder(const std::string& folder, std::string cmake, std::string configuration)
      : tree_(read_generated_tree(folder, configuration)),
        cmake_(std::move(cmake)),
        configuration_(std::move(configuration)) {}

  /// The plan depends on every test, so the programs whose tests are discovered come first.
  void build(const std::string& level) {
    std::set<std::string> targets;
    for (const ProjectTest& test : read_tests(configuration_)) {
      if (test.is_discovered) add_targets(targets, test);
    }
    if (!targets.empty()) {
      run_cmake(std::exchange(targets, {}));
      read_tests(configuration_);
    }
    add_targets_of_level(targets, level);
    // Without `-C`, CTest lacks the tests that have `CONFIGURATIONS`, and so takes another sample.
    if (!tree_.manifest.multi_config && !configuration_.empty() && tree_.manifest.tests) {
      const size_t all = tree_.manifest.tests->size();
      if (read_tests("").size() != all) add_targets_of_level(targets, level);
    }
    if (!targets.empty()) run_cmake(targets);
  }

 private:
  /// The tests last until the next call.
  const ProjectTests& read_tests(const std::string& configuration) {
    static const ProjectTests none;
    tree_.manifest.tests.reset();
    read_project_tests(tree_, configuration);
    return tree_.manifest.tests ? *tree_.manifest.tests : none;
  }

  void add_targets_of_level(std::set<std::string>& targets, const std::string& level_name) const {
    const Settings settings = gather_planning_settings(tree_.manifest, {{}, configuration_});
    const Machine machine = while_configuring(
        make_machine(gather_profile(settings, tree_.manifest, Probing::Cached), settings));
    const Suite suite =
        declare_suite(tree_.manifest, settings,
                      discover_everything(tree_.folder, settings.list_timeout, machine));
    const Plan plan = make_plan(suite, machine, settings, memory_in(tree_.folder));
    const size_t level = level_index(settings.levels, level_name);
    for (const MatrixPlan& part : plan.matrices) {
      if (!part.matrix->adopted) continue;
      for_each_case(
          plan, part,
          [&](const CasePlan& planned) { return is_needed_in_level(plan, planned, level); },
          [&](const Case& current, const CasePlan&) { add_targets(targets, *current.adopted()); });
    }
  }

  void add_targets(std::set<std::string>& targets, const ProjectTest& test) const {
    const auto& known = tree_.manifest.targets_by_file;
    for (const std::string& file : test.targets) targets.insert(known.at(file));
    const auto unbuilt = test.unbuilt_target();
    if (unbuilt && has_any(known, [&](const auto& entry) { return entry.second == *unbuilt; }))
      targets.insert(*unbuilt);
  }

  void run_cmake(const std::set<std::string>& targets) const {
    os::Command command{{cmake_, "--build", tree_.manifest.binary_dir}};
    Strings& words = command.arguments;
    if (!configuration_.empty()) words.insert(words.end(), {"--config", configuration_});
    words.emplace_back("--target");
    words.insert(words.end(), targets.begin(), targets.end());
    command.inherits_output = true;
    os::Supervision supervision{std::nullopt, [](size_t, std::string_view) {}};
    supervision.leave_background = true;  // A compiler's cache may have started a server.
    const os::Ending ending = os::run_one(command, supervision);
    if (!os::exited_with(ending, 0))
      throw Error("the build of the adopted tests " + os::describe(ending));
  }

  TreeLocation tree_;
  std::string cmake_;
  std::string configuration_;
};

}  // namespace

void build_adopted(const std::string& folder, const std::string& level, const std::string& cmake,
                   const std::string& configuration) {
  AdoptedBuilder(folder, cmake, configuration).build(level);
}

}  // namespace gpu_sharding
