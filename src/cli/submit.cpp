#include "cli/merge.h"
#include "cli/planning_flags.h"
#include "cli/terminal.h"
#include "project/submission.h"
#include "report/diagnostic.h"

namespace gpu_sharding {
namespace {

std::vector<Flag> submit_flags() {
  std::vector<Flag> flags = {
      {"--shards", "N", "How many shards the run has"},
      {"--shard", "LIST", "Submit only these again, such as 3 or 1,4-6"},
      {"--run", "NAME", "The run's name; with --shard, by default the latest run's"},
      {"--ctest", "ARGS", "Further arguments for ctest, such as '-j8 -L gemm'"}};
  for (const Flag& flag : planning_flags({"--shard", "--json"})) flags.push_back(flag);
  for (const Flag& flag : report_flags()) flags.push_back(flag);
  flags.push_back({"sbatch", "[ARG]...", "After --, arguments for sbatch, such as --gres=gpu:2",
                   Flag::Occurs::Repeatedly});
  return flags;
}

/// Returns the shell line that submits these shards again, within the same run.
std::string resubmission_line(const FlagValues& values, const std::string& run,
                              const Strings& shards) {
  Strings words = inherited_settings();
  if (!words.empty()) words.insert(words.begin(), "env");
  words.insert(words.end(),
               {os::own_executable(), "submit", "--run", run, "--shard", join(shards, ",")});
  for (const Flag& flag : submit_flags()) {
    const std::string name = flag.name();
    if (!values.has(name) || name == "--run" || name == "--shard") continue;
    words.push_back(name == "sbatch" ? "--" : name);
    if (!flag.value.empty())
      words.insert(words.end(), values.all(name).begin(), values.all(name).end());
  }
  return shell_line(words);
}

/// Says how each shard that did not end well has ended, and returns their numbers.
Strings print_bad_shards(const JobArray& array, uint32_t shard_count) {
  Strings bad;
  for (const auto& [task, state] : array.tasks()) {
    if (state.succeeded()) continue;
    bad.push_back(cat(task));
    os::print_error(cat(
        style_for(os::Stream::Error)
            .bad(cat("Shard ", task, "/", shard_count, " ", state.description())),
        state.nodes.empty() ? "" : cat(" (", state.nodes, "; ", array.log_of(task), ")"), "\n"));
  }
  return bad;
}

int submit_shards(const FlagValues& values) {
  merge_options_from(values);  // A wrong flag must not show only when the jobs have run.
  const Submission submission({values.text("--shards"), values.find("--shard"),
                               values.find("--run"), values.find("--test-dir"),
                               overrides_from(values, {"--shard"}), values.text("--ctest"),
                               values.all("sbatch")});
  const Strings bad =
      print_bad_shards(submission.run_array(os::print_error), submission.shard_count());
  bool passed = false;
  try {
    passed = report_run({submission.results()}, submission.run(), values);
  } catch (Error& error) {
    if (bad.empty()) error.hint = "the nodes must share the folder " + submission.results();
    os::print_error(format_error(error, style_for(os::Stream::Error)));
  }
  if (bad.empty()) return passed ? 0 : 1;
  os::print_error(cat(passed ? "But not every job ended well; see its log. " : "", "To submit ",
                      bad.size() == 1 ? "that shard" : "those shards", " again:\n    ",
                      resubmission_line(values, submission.run(), bad), "\n"));
  return 1;
}

}  // namespace

Verb submit_verb() {
  return {"submit", "Run the shards as a Slurm job array, wait, and merge", submit_flags(),
          submit_shards};
}

}  // namespace gpu_sharding
