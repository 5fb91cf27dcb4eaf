#pragma once

#include "launch/verdict.h"

namespace gpu_sharding {

/// Each line of a rank's output begins with a mark such as `[rank 1] `, of which this is the start.
constexpr std::string_view kRankMark = "[rank ";

std::string rank_mark(size_t rank);

/// Returns the lines with `mark` before each, and a newline after the last.
std::string marked_lines(const std::string& mark, std::string_view lines);

/// Returns the command that starts one rank of the job.
os::Command command_of_rank(const Job& job, size_t rank);

/// Returns the job's time limit, and how its background processes and signals are treated, which
/// for an adopted test is as CTest does. The caller adds the callbacks for output.
os::Supervision supervision_of(const Job& job);

/// Starts these ranks of the job together, and passes on their output, marked by rank if the job
/// has ranks. When one fails or time runs out, the others are stopped.
std::vector<ProcessEnd> run_ranks(const Job& job, const std::vector<size_t>& ranks,
                                  const Sink& print);

}  // namespace gpu_sharding
