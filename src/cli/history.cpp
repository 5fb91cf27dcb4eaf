#include "cli/merge.h"
#include "cli/terminal.h"
#include "project/tree.h"
#include "report/trends.h"

namespace gpu_sharding {
namespace {

int show_history(const FlagValues& values) {
  const Trends trends = read_trends(results_from(values), own_tree_folder());
  os::print(values.has("--json") ? trends_json_text(trends) : trends_text(trends, style_for()));
  return 0;
}

}  // namespace

Verb history_verb() {
  return {"history",
          "Say how often each case has failed or been flaky over many runs, and since when",
          {{"--json", "", "Print JSON, with every case"},
           {"results", "[PATH]...", "Folders or files of results; by default this tree's",
            Flag::Occurs::Repeatedly}},
          show_history};
}

}  // namespace gpu_sharding
