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

  TiedTests ties() {
    for (size_t at = 0; at < tests_.size(); ++at) {
      for (const std::string& name : tests_[at].depends) {
        if (const auto other = by_name_.find(name); other != by_name_.end())
          join_sets(at, other->second);
      }
    }
    for (const auto& [name, fixture] : fixtures_) bind_if_need_be(name);
    std::vector<const Fixture*> without_user;
    for (const auto& [name, fixture] : fixtures_) {
      if (!fixture.servers.empty() && !tie_fixture(fixture)) without_user.push_back(&fixture);
    }
    TiedTests tied{sets(), {}};
    for (const Fixture* fixture : without_user) join_sets(fixture->users[0], fixture->servers[0]);
    tied.in_shards = sets();
    return tied;
  }

 private:
  struct TiedTest {
    CasePlan* planned;
    Strings depends;
    Strings serves = {};
    Strings requires_fixtures = {};
  };

  struct Fixture {
    std::vector<size_t> servers;
    std::vector<size_t> users;
    bool is_bound = false;  ///< It cannot run in just any shard.
  };

  void add(const Case& current, CasePlan& planned) {
    const size_t at = tests_.size();
    TiedTest& test = tests_.emplace_back(TiedTest{&planned, current.listed("DEPENDS")});
    parents_.push_back(at);
    join_sets(at, by_name_.emplace(current.test_name(), at).first->second);
    if (planned.barred) return;
    for (const char* property : {"FIXTURES_SETUP", "FIXTURES_CLEANUP"}) {
      for (const std::string& name : current.listed(property)) {
        fixtures_[name].servers.push_back(at);
        test.serves.push_back(name);
      }
    }
    test.requires_fixtures = current.listed("FIXTURES_REQUIRED");
    for (const std::string& name : test.requires_fixtures) fixtures_[name].users.push_back(at);
  }

  /// CTest brings a fixture's tests into any shard, with the fixtures that they require, but not
  /// the other tests that they depend on.
  void bind_if_need_be(const std::string& name) {
    for (const size_t server : fixtures_.at(name).servers) {
      const TiedTest& test = tests_[server];
      const auto comes_along = [&](const std::string& served) {
        return served == name || has(test.requires_fixtures, served);
      };
      for (const std::string& needed : test.depends) {
        const auto other = by_name_.find(needed);
        if (other == by_name_.end()) continue;
        const Strings& served = tests_[other->second].serves;
        if (!has_any(served, comes_along)) return bind(name);
      }
    }
  }

  /// Binds the fixture, and all that need it.
  void bind(const std::string& name) {
    for (Strings waiting = {name}; !waiting.empty();) {
      Fixture& fixture = fixtures_.at(waiting.back());
      waiting.pop_back();
      if (std::exchange(fixture.is_bound, true)) continue;
      for (const size_t user : fixture.users)
        waiting.insert(waiting.end(), tests_[user].serves.begin(), tests_[user].serves.end());
    }
  }

  LevelSet possible_levels(size_t test) const {
    return tests_[test].planned->pools | tests_[test].planned->levels;
  }

  /// Ties a bound fixture to all its users, and another to one that no rule keeps out of the
  /// fixture's levels. Returns false if it has users, but none such.
  bool tie_fixture(const Fixture& fixture) {
    LevelSet levels = 0;
    for (const size_t server : fixture.servers) {
      join_sets(server, fixture.servers[0]);
      levels |= possible_levels(server);
    }
    for (const size_t user : fixture.users) {
      if (!fixture.is_bound && (levels & ~possible_levels(user)) != 0) continue;
      join_sets(user, fixture.servers[0]);
      if (!fixture.is_bound) return true;
    }
    return fixture.is_bound || fixture.users.empty();
  }

  Ties sets() {
    std::map<size_t, Tie> by_root;
    for (size_t at = 0; at < tests_.size(); ++at) {
      if (!tests_[at].planned->barred) by_root[root_of(at)].push_back(tests_[at].planned);
    }
    Ties found;
    for (auto& [root, tie] : by_root) {
      if (tie.size() > 1) found.push_back(std::move(tie));
    }
    return found;
  }

  size_t root_of(size_t at) {
    while (parents_[at] != at) at = parents_[at] = parents_[parents_[at]];
    return at;
  }

  void join_sets(size_t a, size_t b) {
    const size_t root = root_of(a);
    parents_[root] = root_of(b);
  }

  std::vector<TiedTest> tests_;
  std::vector<size_t> parents_;
  std::map<std::string, size_t> by_name_;
  std::map<std::string, Fixture> fixtures_;
};

}  // namespace

TiedTests find_ties(Plan& plan) {
  return TieFinder(plan).ties();
}

std::set<std::string> entangled_names(const Plan& plan, const Manifest& manifest) {
  std::set<std::string> names;
  std::set<std::string_view> adopted;
  const auto add = [&](const Strings& depends) { names.insert(depends.begin(), depends.end()); };
  for (const MatrixPlan& part : plan.matrices) {
    const Matrix& matrix = *part.matrix;
    add(matrix.options.listed("DEPENDS"));
    for (const OptionChange& change : matrix.changes) add(change.options.listed("DEPENDS"));
    if (!matrix.adopted) continue;
    for (const ProjectTest* test : *matrix.adopted) {
      if (!adopted.insert(test->name).second) names.insert(test->name);
    }
  }
  if (!manifest.tests) return names;
  for (const ProjectTest& test : *manifest.tests) add(test.listed("DEPENDS"));
  return names;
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
