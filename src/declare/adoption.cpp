#include "declare/adoption.h"

#include <unordered_map>

#include "base/number.h"
#include "base/path.h"
#include "base/regex.h"
#include "base/suggest.h"
#include "base/unicode.h"
#include "declare/names.h"
#include "declare/parameters.h"

namespace gpu_sharding {
namespace {

/// Returns the nearest of a directory and those above it that CTest does not read, if there is one.
std::optional<size_t> directory_without_testing(const Manifest& manifest, size_t directory) {
  std::optional<size_t> at = directory;
  while (at && manifest.directories[*at].has_testing) at = manifest.directories[*at].parent;
  return at;
}

/// Which tests one call asks for.
class Claim {
 public:
  Claim(const Arguments& call, const Manifest& manifest)
      : call_(call), matching_(pattern_of("MATCHING")), except_(pattern_of("EXCEPT")) {
    const size_t own = call.declaration().directory;
    const auto typed = call.one("DIRECTORY");
    const std::string path = normal_path(typed.value_or("."), manifest.directories[own].source_dir);
    for (size_t at = 0; at < manifest.directories.size(); ++at) {
      const Directory& directory = manifest.directories[at];
      const bool is_named =
          typed ? is_at_or_below(directory.source_dir, path) || directory.binary_dir == path
                : at == own;
      holds_.push_back(is_named || (directory.parent && holds_[*directory.parent]));
    }
  }

  const Arguments& call() const { return call_; }
  bool holds(size_t directory) const { return holds_[directory]; }

  /// The tests of an unbuilt program have no names yet, so any of them may match.
  bool takes(const ProjectTest& test) const {
    return test.directory && holds(*test.directory) &&
           (test.unbuilt_target() || matches(test.name));
  }

  /// Throws if it asks for tests that only a CTest in a directory below the top would find.
  void require_reach(const Manifest& manifest) const {
    for (size_t at = 0; at < manifest.directories.size(); ++at) {
      const Directory& directory = manifest.directories[at];
      const auto gap = directory_without_testing(manifest, at);
      if (!holds(at) || !gap || *gap == at) continue;
      const bool wants =
          directory.has_test_scripts ||
          has_any(directory.tests, [&](const std::string& name) { return matches(name); });
      if (!wants) continue;
      throw Error(call_.place(),
                  cat("a ctest at the top never reaches the tests of ", manifest.place_of(at)),
                  cat("call enable_testing() in ", manifest.place_of(*gap),
                      ", or at the top before add_subdirectory(); or leave these tests out with "
                      "DIRECTORY or EXCEPT"));
    }
  }

  [[noreturn]] void refuse(const ProjectTests& tests) const {
    Strings names;
    Strings places;
    bool is_forestalled = false;
    for (const ProjectTest& test : tests) {
      if (!test.directory) continue;
      if (holds(*test.directory)) names.push_back(test.name);
      if (!has(places, test.place)) places.push_back(test.place);
      is_forestalled = is_forestalled || takes(test);
    }
    if (is_forestalled) {
      throw Error(
          call_.place(), "earlier calls have adopted all the tests that match",
          "a test belongs to the first call that matches it, so put the narrower call first");
    }
    if (!names.empty()) {
      throw Error(
          call_.place(), cat("none of the ", count_of(names.size(), "test"), " matches"),
          suggest(without_anchors(call_.one("MATCHING").value_or("")), names, "the tests are"));
    }
    throw Error(call_.place(),
                cat("there is no test in ",
                    call_.has("DIRECTORY") ? quote(call_.all("DIRECTORY")[0]) : "this directory",
                    " or below it"),
                places.empty()
                    ? "call enable_testing() before the tests are added; where they can be turned "
                      "off, put this call in the same if(), such as if(BUILD_TESTING)"
                    : suggest(call_.one("DIRECTORY").value_or(""), places, "there are tests in"));
  }

 private:
  bool matches(const std::string& name) const {
    return (!matching_ || matching_->search(name)) && !(except_ && except_->search(name));
  }

  std::optional<Regex> pattern_of(std::string_view keyword) const {
    const auto text = call_.one(keyword);
    if (!text) return std::nullopt;
    return at_place(call_.place(keyword), [&] { return Regex(*text); });
  }

  const Arguments& call_;
  std::optional<Regex> matching_;
  std::optional<Regex> except_;
  std::vector<bool> holds_;  ///< By directory.
};

/// CTest cannot give properties to the first of these names, and its log cannot show the last.
bool can_be_adopted(const std::string& name) {
  return name != "PROPERTIES" && !starts_with(name, kOwnTestPrefix) && !name.empty() &&
         !contains(name, "\n");
}

/// Returns the tests that configuring knows of, by their names alone.
ProjectTests declared_tests(const Manifest& manifest) {
  ProjectTests tests;
  for (size_t at = 0; at < manifest.directories.size(); ++at) {
    if (directory_without_testing(manifest, at)) continue;
    for (const std::string& name : manifest.directories[at].tests) {
      tests.push_back({name, {}, "", at});
      tests.back().place = manifest.place_of(at);
    }
  }
  return tests;
}

bool may_discover_tests(const Claim& claim, const Manifest& manifest) {
  for (size_t at = 0; at < manifest.directories.size(); ++at) {
    if (claim.holds(at) && manifest.directories[at].has_test_scripts) return true;
  }
  return false;
}

void check_claims(const std::vector<Claim>& claims, const Adoptions& adoptions,
                  const ProjectTests& tests, const Manifest& manifest) {
  ErrorCollector errors;
  for (const Claim& claim : claims) {
    const bool may_get_more =
        manifest.tests ? adoptions.has_unbuilt : may_discover_tests(claim, manifest);
    errors.attempt([&] {
      claim.require_reach(manifest);
      if (adoptions.tests.at(&claim.call()).empty() && !may_get_more) claim.refuse(tests);
    });
  }
  errors.throw_if_any();
}

/// Returns a name for each test's case. It is the test's own, unless an earlier test has that.
Strings case_names(const std::vector<const ProjectTest*>& tests) {
  std::set<std::string> taken;
  for (const ProjectTest* test : tests) taken.insert(test->name);
  Strings names;
  for (size_t at = 0; at < tests.size(); ++at) {
    const std::string& own = tests[at]->name;
    std::string name = repaired_utf8(own);
    bool is_taken =
        (at > 0 && tests[at - 1]->name == own) || (name != own && !taken.insert(name).second);
    for (size_t twin = 2; is_taken; ++twin) {
      name = twin_name(repaired_utf8(own), twin);
      is_taken = !taken.insert(name).second;
    }
    names.push_back(std::move(name));
  }
  return names;
}

Strings own_labels(const ProjectTest& test) {
  const Strings listed = test.listed("LABELS");
  const std::set<std::string> labels(listed.begin(), listed.end());
  return {labels.begin(), labels.end()};
}

}  // namespace

Adoptions share_out_tests(const std::vector<const Arguments*>& calls, const Manifest& manifest) {
  std::vector<Claim> claims;
  for (const Arguments* call : calls) claims.emplace_back(*call, manifest);
  const ProjectTests declared = manifest.tests ? ProjectTests() : declared_tests(manifest);
  const ProjectTests& tests = manifest.tests ? *manifest.tests : declared;

  // CTest gives properties by name, so the tests of one name stay together.
  std::unordered_map<std::string_view, const Claim*> owners;
  for (const ProjectTest& test : tests) {
    const auto claim = std::find_if(claims.begin(), claims.end(),
                                    [&](const Claim& each) { return each.takes(test); });
    if (claim != claims.end() && can_be_adopted(test.name)) owners.emplace(test.name, &*claim);
  }
  Adoptions adoptions;
  for (const Arguments* call : calls) adoptions.tests.try_emplace(call);
  for (const ProjectTest& test : tests) {
    const auto owner = owners.find(test.name);
    if (owner == owners.end() || !test.directory) {
      for (const std::string& name : test.listed("FIXTURES_REQUIRED"))
        adoptions.plain_fixtures.insert(name);
      continue;
    }
    adoptions.tests[&owner->second->call()].push_back(&test);
    adoptions.adopted_names.push_back(test.name);
    adoptions.has_unbuilt = adoptions.has_unbuilt || test.unbuilt_target();
  }
  adoptions.plain_tests =
      (manifest.tests || !calls.empty() ? tests.size() : manifest.other_tests.size()) -
      adoptions.adopted_names.size();

  check_claims(claims, adoptions, tests, manifest);
  if (!manifest.tests) {
    for (auto& [call, own] : adoptions.tests) own.clear();
  }
  return adoptions;
}

void add_adopted_tests(Matrix& matrix, const Arguments& call,
                       std::vector<const ProjectTest*> tests) {
  // Some frameworks discover their tests in another order each time.
  sort_by(tests, [](const auto* a, const auto* b) { return a->name < b->name; });
  Axis axis{call.place(), case_names(tests), false};
  Table table{{"name", "directory", "program", "labels"}, {}};
  Mark disabled;
  disabled.condition.place = call.place();
  disabled.rows = AxisRows{0, {}};
  disabled.skip = Template::literal("it has the property DISABLED");
  std::map<std::string, uint32_t> programs;
  std::map<std::string, uint32_t> places;
  for (const ProjectTest* test : tests) {
    const std::string& path = test->targets.empty() ? test->command[0] : test->targets[0];
    const std::string program = path.substr(path.rfind('/') + 1);
    for (const std::string& text : {test->name, test->place, program})
      table.cells.push_back({Value::of_string(repaired_utf8(text)), text});
    Value::Items labels;
    for (const std::string& label : own_labels(*test)) labels.push_back(Value::of_string(label));
    const Value tuple = Value::of_tuple(std::move(labels));
    table.cells.push_back({tuple, tuple.text()});
    axis.groups.push_back(programs.emplace(program, programs.size()).first->second);
    axis.regions.push_back(places.emplace(test->place, places.size()).first->second);
    disabled.rows->marked.push_back(test->is_on("DISABLED"));
  }
  add_columns(matrix, {}, std::move(table), call.place());
  matrix.axes.push_back(std::move(axis));
  matrix.marks.push_back(std::move(disabled));
  matrix.adopted = std::move(tests);
  matrix.is_listed_late = true;
}

}  // namespace gpu_sharding
