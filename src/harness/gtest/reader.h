#pragma once

#include "harness/harness.h"

namespace gpu_sharding {

/// The files through which the launcher and one GoogleTest process talk.
struct GtestFiles {
  explicit GtestFiles(const std::string& folder)
      : report(folder + "/report.json"),
        flags(folder + "/flags"),
        unfinished(folder + "/unfinished") {}

  std::string report;
  std::string flags;       ///< It exists only if the filter is too long for a command line.
  std::string unfinished;  ///< GoogleTest makes it when it begins, and removes it at its end.
};

/// Follows GoogleTest's usual output, which is all that a process leaves if it dies, and then reads
/// its JSON report.
class GtestReader : public EventReader {
 public:
  /// `batch` must outlive the reader.
  GtestReader(const Batch& batch, const std::string& folder)
      : batch_(batch), files_(folder), in_failed_suite_(batch.size()) {}

  Events read(std::string_view piece) override;
  Events finish() override;

 private:
  void add_to_line(std::string_view text);
  void read_line(Events& events);
  void read_between_cases(std::string_view line, Events& events);

  const Batch& batch_;
  GtestFiles files_;
  std::vector<bool> in_failed_suite_;  ///< For each case of the batch.
  size_t offset_ = 0;                  ///< How much output has been read.
  std::string line_;                   ///< What has come of a line whose end has not.
  size_t line_offset_ = 0;             ///< Where that line begins in the output.
  std::optional<CaseId> running_;
};

}  // namespace gpu_sharding
