#pragma once

#include "report/merge.h"

namespace gpu_sharding {

/// Returns a summary in GitHub's Markdown, of less than the 1 MiB that a job's page takes. All text
/// from a project or its tests is in code spans and fences, where nothing is markup.
std::string markdown_text(const Merged& merged, const FailureGroups& groups);

}  // namespace gpu_sharding
