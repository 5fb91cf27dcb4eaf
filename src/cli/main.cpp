#include "cli/command_line/parse.h"
#include "cli/errors.h"
#include "launch/checker.h"

namespace gpu_sharding {
namespace {

int dispatch(int argc, char** argv) {
  const Strings words(argv, argv + argc);
  leave_valgrind(words);
  const std::string_view first = argc > 1 ? argv[1] : "";
  // No case's name starts with a dash, so the launcher and the verb can share the word.
  if (first == "run" && argc > 2 && starts_with(words[2], "--name=")) return launch_verb(words);
  if (first == "guard") return guard_verb({argv + 2, argv + argc});
  if (first == "rank") return rank_verb({argv + 2, argv + argc});
  if (first == "say") return say_verb({argv + 2, argv + argc});
  std::vector<Verb> verbs = {probe_verb(),    spec_verb(),   list_verb(),  explain_verb(),
                             run_case_verb(), narrow_verb(), audit_verb(), submit_verb(),
                             merge_verb(),    history_verb()};
  for (Verb& verb : module_verbs()) verbs.push_back(std::move(verb));
  return run_verb(verbs, argc, argv);
}

}  // namespace
}  // namespace gpu_sharding

int main(int argc, char** argv) {
  return gpu_sharding::showing_errors([=] { return gpu_sharding::dispatch(argc, argv); });
}
