#include "plan/fixtures.h"

namespace gpu_sharding {

void put_fixtures_on_call(Plan& plan, std::set<std::string> required) {
  struct Server {
    CasePlan* planned;
    Strings required;
  };
  std::multimap<std::string, Server> servers;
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
              servers.emplace(name, Server{&planned, current.listed("FIXTURES_REQUIRED")});
          }
        });
  }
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
