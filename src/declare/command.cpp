#include "declare/command.h"

#include <array>

#include "harness/registry.h"

namespace gpu_sharding {

Command command_of(const Declaration& declaration) {
  constexpr std::array<std::pair<std::string_view, Command>, 16> kCommands = {{
      {"add_matrix", Command::AddMatrix},
      {"add_test", Command::AddTest},
      {"adopt", Command::Adopt},
      {"group", Command::Group},
      {"set", Command::Set},
      {"defaults", Command::Defaults},
      {"define", Command::Define},
      {"eval", Command::Eval},
      {"install", Command::Install},
      {"param", Command::Param},
      {"variants", Command::Variants},
      {"level", Command::Level},
      {"mark", Command::Mark},
      {"invalid", Command::Invalid},
      {"large", Command::Large},
      {"xfail", Command::Xfail},
  }};
  for (const auto& [name, command] : kCommands) {
    if (name == declaration.call->command) return command;
  }
  if (harness_of(declaration) != nullptr) return Command::AddHarnessTests;
  throw Error(Place{declaration.call, ""}, "this release has no such command", "run cmake again");
}

const Harness* harness_of(const Declaration& declaration) {
  for (const Harness* harness : all_harnesses()) {
    if (harness->traits().command == declaration.call->command) return harness;
  }
  return nullptr;
}

}  // namespace gpu_sharding
