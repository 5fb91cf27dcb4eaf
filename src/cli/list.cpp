#include "report/list.h"

#include "cli/planning_flags.h"
#include "cli/terminal.h"
#include "report/adoption.h"
#include "report/diagnostic.h"
#include "report/summary.h"

namespace gpu_sharding {

Verb list_verb() {
  return {
      "list", "List every case, and whether it runs", planning_flags(),
      [](const FlagValues& values) {
        const PlannedTree tree = planned_tree(values, [](Plan& plan) {
          if (!list_deselects(plan.settings)) list_all_cases(plan);
        });
        const Machine& machine = tree.plan().machine;
        os::print_error(format_errors(machine.warnings));
        os::print_error(format_errors(tree.suite().late_warnings));
        if (machine.devices.empty()) {
          os::print_error(cat("gpu-sharding: ", machine.description(),
                              "\n    to plan for another machine, pass --target-cc or --device\n"));
        }
        for (const std::string& line :
             adoption_notices(tree.suite(), tree.manifest(), tree.plan().settings.levels))
          os::print_error(cat("gpu-sharding: ", line, "\n"));
        for (const std::string& line : keeping_notices(tree.plan()))
          os::print_error(cat("gpu-sharding: ", line, "\n"));
        for (const std::string& line : fitting_notices(tree.plan(), tree.commonest_doubt()))
          os::print_error(cat("gpu-sharding: ", line, "\n"));
        if (values.has("--json")) {
          write_list_json(tree.plan(), os::print);
        } else {
          write_list(tree.plan(), os::print, style_for());
        }
        os::print_error(format_errors(tree.listing_failures()));
        return tree.listing_failures().empty() ? 0 : 1;
      }};
}

}  // namespace gpu_sharding
