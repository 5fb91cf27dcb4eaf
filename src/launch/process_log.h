#pragma once

#include <map>
#include <set>

#include "harness/harness.h"

namespace gpu_sharding {

/// All that is known of one process of a test framework: its output, and what its harness has read
/// from that. It knows no framework itself.
class ProcessLog {
 public:
  explicit ProcessLog(std::unique_ptr<EventReader> reader) : reader_(std::move(reader)) {}

  /// Takes a piece of output, and says whether a case began or ended in it.
  bool add_output(std::string_view piece);
  /// Reads what the process left behind, once it has ended.
  void finish();

  /// Says whether the framework reached its end, and gave an account of all that it ran.
  bool is_complete() const { return is_complete_; }
  /// Returns null unless the framework has said how the case ended.
  const Outcome* outcome_of(const CaseId& id) const;
  /// Says whether the case began and was not seen to end.
  bool is_running(const CaseId& id) const { return running_ == id; }
  bool has_failed_group(const CaseId& id) const { return in_failed_groups_.count(id) != 0; }

  const std::string& output() const { return output_; }
  /// Returns what was printed while the case ran, or nothing if it was not seen to begin.
  std::optional<std::string_view> output_of(const CaseId& id) const;

 private:
  bool apply(Events events);
  void keep_worse(CaseEnded ended);

  std::unique_ptr<EventReader> reader_;
  std::string output_;
  std::map<CaseId, Span> spans_;  ///< Where in the output each case ran.
  std::map<CaseId, Outcome> outcomes_;
  std::set<CaseId> in_failed_groups_;
  std::optional<CaseId> running_;
  bool is_complete_ = false;
};

}  // namespace gpu_sharding
