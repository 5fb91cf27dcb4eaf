#include "report/explain.h"

#include "cli/planning_flags.h"
#include "os/descriptor.h"
#include "report/diagnostic.h"

namespace gpu_sharding {

Verb explain_verb() {
  std::vector<Flag> flags = planning_flags();
  flags.push_back(
      {"case", "NAME", "The case's name, as ctest and 'list' show it", Flag::Occurs::Once});
  return {"explain", "Show why a case runs or does not, and its command", flags,
          [](const FlagValues& values) {
            PlannedTree tree = planned_tree(
                values, [&](Plan& plan) { list_named_cases(plan, {values.text("case")}); });
            os::print_error(format_errors(tree.listing_failures()));
            const FoundCase found = find_case(tree.plan(), values.text("case"));
            const Explanation result =
                explain_case(tree.plan(), tree.manifest(), found, tree.explain_reuse(found));
            os::print(values.has("--json") ? result.json.pretty() : result.text);
            return 0;
          }};
}

}  // namespace gpu_sharding
