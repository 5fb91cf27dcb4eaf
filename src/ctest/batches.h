#pragma once

#include <deque>
#include <unordered_map>

#include "ctest/batch_test.h"
#include "ctest/cuts.h"
#include "ctest/filters.h"
#include "plan/plan.h"

namespace gpu_sharding {

/// Above this many cases in one run, cases share tests even if each needs a process of its own,
/// because CTest's time to load is quadratic in the number of tests.
constexpr size_t kMostTests = 30'000;

/// Turns jobs into tests. Cases share a test if they can share a process, or if there are too many.
class Batcher {
 public:
  /// A case, as far as it differs from the others of its batch.
  struct Entry {
    CaseNumber number = 0;
    bool passes_filters = true;  ///< Whether CTest would select the case by its own name.
    bool has_cost = false;
  };

  /// `cases` is the number of cases in the whole run.
  Batcher(const Plan& plan, const CTestRun& run, size_t cases);

  /// Adds a test that runs no case.
  void add(Test test) { groups_.push_back({{}, std::move(test)}); }

  /// Adds a case of this matrix. `test` has the case's labels and properties, and `most` is the
  /// most cases that its process may run. A case that `stays_alone` shares no test only because
  /// there are many.
  void add(uint32_t matrix, Job job, Test test, Entry entry, size_t most, bool stays_alone);

  /// Returns the tests, with the batches cut to the devices and to the cases that the filters ask
  /// for.
  Tests finish(Filters& filters);

 private:
  struct Member : Entry {
    float limit = 0;  ///< Its time limit in a batch.
    bool has_own_limit = false;
    size_t text_begin = 0;  ///< Where its entry is among the group's `jobs`.
    size_t text_size = 0;
  };
  using Members = std::vector<Member>;

  /// Cases that may be in one test.
  struct Group {
    Job job;
    Test test;
    uint32_t matrix = 0;
    size_t most = 1;  ///< One test has at most so many cases.
    Members members = {};
    /// The first job's arguments, if each member has a job of its own.
    Strings model = {};
    std::string jobs = {};
    Load load = {};
    std::vector<Members> batches = {};
  };

  Group& group_for(uint32_t matrix, Job& job, Test& test, size_t most, bool may_pack);
  const CasePlan& plan_of(const Group& group, const Member& member) const;
  size_t devices_for(const Group& group) const;
  void count_batches();
  std::vector<Members> cut(const Group& group) const;
  static Members passing_of(Members members);
  void cut_to_names(Filters& filters);
  Batch batch_of(const Group& group, const Members& members) const;
  Test test_of(const Group& group, const Members& members) const;

  const Plan& plan_;
  const CTestRun& run_;
  size_t fewest_in_test_ = 1;  ///< It is more than 1 if there are too many cases.
  std::deque<Group> groups_;
  std::unordered_map<std::string, Group*> open_;  ///< The key is all that its cases have in common.
  mutable std::map<uint32_t, std::vector<size_t>> suite_sizes_;  ///< By matrix and harness group.
};

}  // namespace gpu_sharding
