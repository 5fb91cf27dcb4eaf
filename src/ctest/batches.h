#pragma once

#include <set>

#include "ctest/invocation.h"
#include "ctest/test.h"
#include "job/batch.h"
#include "plan/case.h"

namespace gpu_sharding {

/// Turns one matrix's jobs into tests. Cases of a test framework that differ in nothing but their
/// name share a test, which is named `<first case>,<n>_more-<hash of its cases>`.
class Batcher {
 public:
  /// What sets a case apart from the others of its batch.
  struct Entry {
    BatchMember member;
    std::optional<double> cost = {};
    bool passes_name_filters = true;  ///< Whether `-R` and `-E` let the case through.
  };

  /// The batches' files go below the run's folder.
  Batcher(const Matrix& matrix, const CTestRun& run, const TestSink& sink);

  Entry entry_for(const Case& current, const Job& job) const;

  /// Adds a case, and passes its batch to the sink once that is full. `test` has the case's labels
  /// and properties, and `most` is the largest batch that the case may be in.
  void add(Job job, Test test, Entry entry, size_t most);

  /// Passes the batches that are not full to the sink.
  void finish();

 private:
  using Entries = std::vector<Entry>;
  struct OpenBatch {
    Job job;
    Test test;
    Entries entries = {};
  };

  void emit_filtered(const OpenBatch& open) const;
  void emit(Job job, Test test, const Entries& entries) const;

  const Matrix& matrix_;
  const CTestRun& run_;
  const TestSink& sink_;
  std::vector<size_t> group_sizes_;
  std::map<std::string, OpenBatch> open_;  ///< The key is all that a batch's cases have in common.
};

/// Returns `names`, with each batch that `folder` knows replaced by its cases.
std::set<std::string> expand_batches(const std::set<std::string>& names, const std::string& folder);

}  // namespace gpu_sharding
