#include "plan/fixtures.h"

namespace gpu_sharding {
namespace {

/// An adopted test that sets a fixture up or cleans it up.
struct FixtureServer {
  CasePlan* planned;
  Strings required;  ///< The fixtures that it needs itself.
};

/// Returns the adopted set-ups and clean-ups by their fixture's name. A declared case that serves a
/// fixture is always on call, and is put so here.
std::multimap<std::string, FixtureServer> find_fixture_servers(Plan& plan) {
  std::multimap<std::string, FixtureServer> servers;
  for (MatrixPlan& part : plan.matrices) {
    for_each_case(
        plan, part,
        [](const CasePlan& planned) { return planned.serves_fixture && !planned.barred; },
        [&](const Case& current, const CasePlan&) {
          CasePlan& planned = part.cases[current.number()];
          planned.is_on_call = !part.matrix->adopted;
          if (planned.is_on_call) return;
          for (const char* property : {"FIXTURES_SETUP", "FIXTURES_CLEANUP"}) {
            for (const std::string& name : current.listed(property))
              servers.emplace(name, FixtureServer{&planned, current.listed("FIXTURES_REQUIRED")});
          }
        });
  }
  return servers;
}

}  // namespace

void put_fixtures_on_call(Plan& plan, std::set<std::string> required) {
  const auto servers = find_fixture_servers(plan);
  if (servers.empty()) return;
  for (const MatrixPlan& part : plan.matrices) {
    for_each_case(
        plan, part,
        [&](const CasePlan& planned) { return planned.is_on_call || !plan.skip_of(planned); },
        [&](const Case& current, const CasePlan&) {
          for (const std::string& name : current.listed("FIXTURES_REQUIRED")) required.insert(name);
        });
  }
  for (Strings waiting(required.begin(), required.end()); !waiting.empty();) {
    const auto [first, last] = servers.equal_range(waiting.back());
    waiting.pop_back();
    for (auto server = first; server != last; ++server) {
      server->second.planned->is_on_call = true;
      for (const std::string& name : server->second.required) {
        if (required.insert(name).second) waiting.push_back(name);
      }
    }
  }
}

}  // namespace gpu_sharding
