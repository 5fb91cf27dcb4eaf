#include "base/number.h"
#include "cli/errors.h"
#include "cli/planning_flags.h"
#include "cli/terminal.h"
#include "os/guard.h"
#include "project/narrowing.h"

namespace gpu_sharding {
namespace {

size_t most_runs_from(const FlagValues& values) {
  const std::string text = values.find("--max-runs").value_or("200");
  const int64_t runs = parse_integer(text).value_or(0);
  if (runs < 1) throw Error(cat("--max-runs ", text, ": not a number of runs"), "write 1 or more");
  return static_cast<size_t>(runs);
}

int narrow_named_case(const FlagValues& values) {
  const size_t most_runs = most_runs_from(values);
  const TreeLocation location = locate_tree(values.find("--test-dir"));
  PlannedTree tree(location, settings_for_named_case(location.manifest, overrides_from(values)));
  os::run_guarded([&] {
    return showing_errors([&] {
      const NarrowedCase narrowed =
          narrow_case(tree, values.text("case"), most_runs, os::print_error);
      os::print(values.has("--json") ? narrowing_json(narrowed).pretty()
                                     : narrowing_text(narrowed, style_for()));
      return narrowed.found.result == Narrowing::Result::Narrowed ? 0 : 1;
    });
  });
}

}  // namespace

Verb narrow_verb() {
  std::vector<Flag> flags = planning_flags({"--test-level", "--shard", "--where", "--budget",
                                            "--reuse", "--deselect-not-run", "--only-large-case"});
  flags.push_back({"--max-runs", "N", "Give up after so many runs (default 200)"});
  flags.push_back(
      {"case", "NAME", "A failing case's name, as ctest and 'merge' show it", Flag::Occurs::Once});
  return {"narrow", "Find the values that make a case fail, and the smallest case that does", flags,
          narrow_named_case};
}

}  // namespace gpu_sharding
