#pragma once

#include "report/merge.h"

namespace gpu_sharding {

/// What a merge is to check beyond the run's own plan, and the files that it is to write.
struct MergeOptions {
  Expectations expectations;  ///< Its baseline is read from `baseline`.
  std::optional<std::string> baseline;
  std::optional<std::string> junit;
  std::optional<std::string> html;
  std::optional<std::string> markdown;
  std::optional<std::string> timings;
};

/// Returns the run that the user has named, here or in `GPU_SHARDING_RUN`.
std::optional<std::string> chosen_run_name(const std::optional<std::string>& name);

/// Merges the run of this name, or else the latest, and returns whether it passes. `show` gets the
/// result before the files are written, and `warn` each note on the timings. If the results cannot
/// be read, older reports are removed, so that they are not taken for this run's.
bool merge_and_report(const Strings& paths, const std::optional<std::string>& name,
                      const MergeOptions& options,
                      const std::function<void(const Merged&, const FailureGroups&)>& show,
                      const Sink& warn);

}  // namespace gpu_sharding
