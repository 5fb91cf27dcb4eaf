#include "plan/ties.h"

namespace gpu_sharding {
namespace {

/// Joins the adopted tests into sets, as a union-find forest.
class TieFinder {
 public:
  explicit TieFinder(Plan& plan) {
    for (MatrixPlan& part : plan.matrices) {
      Case current(*part.set, plan.machine);
      for (CaseNumber number = 0; part.matrix->adopted && number < part.cases.size(); ++number) {
        current.seek(number);
        current.bind(part.cases[number].group);
        current.forgive_options();
        add(current, part.cases[number]);
      }
    }
  }

  Ties ties() {
    for (size_t at = 0; at < cases_.size(); ++at) {
      for (const std::string& name : depends_[at]) {
        if (const auto other = by_name_.find(name); other != by_name_.end())
          join_sets(at, other->second);
      }
    }
    for (const auto& [name, fixture] : fixtures_) tie_fixture(fixture);
    std::map<size_t, Tie> sets;
    for (size_t at = 0; at < cases_.size(); ++at) {
      if (!cases_[at]->barred) sets[root_of(at)].push_back(cases_[at]);
    }
    Ties found;
    for (auto& [root, tie] : sets) {
      if (tie.size() > 1) found.push_back(std::move(tie));
    }
    return found;
  }

 private:
  struct Fixture {
    std::vector<size_t> servers;
    std::vector<size_t> users;
  };

  void add(const Case& current, CasePlan& planned) {
    const size_t at = cases_.size();
    cases_.push_back(&planned);
    parents_.push_back(at);
    depends_.push_back(current.listed("DEPENDS"));
    join_sets(at, by_name_.emplace(current.test_name(), at).first->second);
    if (planned.barred) return;
    for (const char* property : {"FIXTURES_SETUP", "FIXTURES_CLEANUP"}) {
      for (const std::string& name : current.listed(property))
        fixtures_[name].servers.push_back(at);
    }
    for (const std::string& name : current.listed("FIXTURES_REQUIRED"))
      fixtures_[name].users.push_back(at);
  }

  /// CTest brings a fixture's tests into any shard, but not the other tests that those depend on.
  /// If there are such, all who require the fixture are tied to it.
  void tie_fixture(const Fixture& fixture) {
    if (fixture.servers.empty()) return;
    const auto is_outside = [&](const std::string& name) {
      const auto other = by_name_.find(name);
      return other != by_name_.end() && !has(fixture.servers, other->second) &&
             !has(fixture.users, other->second);
    };
    bool needs_others = false;
    for (const size_t server : fixture.servers) {
      join_sets(server, fixture.servers[0]);
      needs_others =
          needs_others || std::any_of(depends_[server].begin(), depends_[server].end(), is_outside);
    }
    for (const size_t user : fixture.users) {
      if (needs_others || user == fixture.users[0]) join_sets(user, fixture.servers[0]);
    }
  }

  size_t root_of(size_t at) {
    while (parents_[at] != at) at = parents_[at] = parents_[parents_[at]];
    return at;
  }

  void join_sets(size_t a, size_t b) {
    const size_t root = root_of(a);
    parents_[root] = root_of(b);
  }

  std::vector<CasePlan*> cases_;
  std::vector<size_t> parents_;
  std::vector<Strings> depends_;
  std::map<std::string, size_t> by_name_;
  std::map<std::string, Fixture> fixtures_;
};

}  // namespace

Ties find_ties(Plan& plan) {
  return TieFinder(plan).ties();
}

void sample_with_ties(const Ties& ties, const std::function<void()>& sample) {
  std::vector<std::pair<CasePlan*, LevelSet>> pools;
  for (const Tie& tie : ties) {
    LevelSet settled = 0;
    float cost = 0;
    for (const CasePlan* member : tie) {
      settled |= member->levels;
      cost += member->cost;
    }
    for (CasePlan* member : tie) {
      pools.emplace_back(member, member->pools);
      member->pools &= ~settled;
      settled |= member->pools;
      if (member->pools != 0) member->cost = cost;
    }
  }
  sample();
  for (const auto& [member, own] : pools) member->pools = own;
  for (const Tie& tie : ties) {
    LevelSet levels = 0;
    for (const CasePlan* member : tie) levels |= member->levels;
    for (CasePlan* member : tie) member->levels = levels;
  }
}

}  // namespace gpu_sharding
