#include "cli/command_line/parse.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/suggest.h"
#include "os/descriptor.h"

namespace gpu_sharding {
namespace {

constexpr int kUsageExitCode = 2;

void add_flag(CLI::App& command, const Flag& flag, FlagValues& values) {
  const std::string name = flag.name();
  if (flag.value.empty()) {
    command.add_flag_callback(
        flag.names, [&values, name] { values.set(name, {""}); }, flag.help);
    return;
  }
  const CLI::callback_t keep = [&values, name](const CLI::results_t& texts) {
    values.set(name, texts);
    return true;
  };
  CLI::Option* option = command.add_option(flag.names, keep, flag.help);
  if (flag.occurs == Flag::Occurs::Repeatedly) option->expected(-1)->allow_extra_args()->take_all();
  option->type_name(flag.value)->required(flag.occurs == Flag::Occurs::Once);
}

}  // namespace

int run_verb(const std::vector<Verb>& verbs, int argc, char** argv) {
  CLI::App app("Plans and runs GPU test matrices for CTest.", "gpu-sharding");
  app.set_version_flag("--version", GPU_SHARDING_VERSION);
  app.require_subcommand(0, 1);
  FlagValues values;
  Strings public_verbs;
  for (const Verb& verb : verbs) {
    CLI::App* command = app.add_subcommand(verb.name, verb.summary);
    command->group(verb.summary.empty() ? "" : "Verbs");
    for (const Flag& flag : verb.flags) add_flag(*command, flag, values);
    if (!verb.summary.empty()) public_verbs.push_back(verb.name);
  }
  const std::string first = argc > 1 ? argv[1] : "--help";
  const auto verb =
      std::find_if(verbs.begin(), verbs.end(), [&](const Verb& v) { return v.name == first; });
  if (verb == verbs.end() && !starts_with(first, "-")) {
    throw Error(cat("unknown verb ", quote(first)), suggest(first, public_verbs, "the verbs are"));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ExtrasError& error) {
    app.exit(error);
    if (first == "submit") os::print_error("Arguments for sbatch go after --.\n");
    return kUsageExitCode;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageExitCode;
  }
  if (verb != verbs.end()) return verb->run(values);
  os::print_error(app.help());
  return kUsageExitCode;
}

}  // namespace gpu_sharding
