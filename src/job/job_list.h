#pragma once

#include "job/job.h"

namespace gpu_sharding {

// The jobs that share a test travel in a file. They are much alike, so each has only the launcher's
// arguments in which it differs from a model.

/// Appends the entry of a job with these arguments.
void append_list_entry(std::string& entries, const Strings& arguments, const Strings& model);

std::string job_list_to_text(const Strings& model, std::string_view entries);

/// Returns at least one job, or throws.
std::vector<Job> job_list_from_text(std::string_view text);

}  // namespace gpu_sharding
