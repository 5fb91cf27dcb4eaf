#pragma once

#include "job/job.h"

// Running a case for a person, and not for CTest. Nothing is recorded.
namespace gpu_sharding {

/// Says whether the job is one process that this one can become. A batch is, and several ranks or a
/// rank under `mpiexec` are not.
bool is_one_process(const Job& job);

/// Replaces this process by the job's program, with its directory, environment and choice of cases.
/// There is then no time limit and no verdict. Throws if the program cannot start.
[[noreturn]] void become_case(Job job);

/// If a debugger traces this process and no CTest waits for a record, becomes the case, so that the
/// debugger's breakpoints apply to it. Where that cannot be, `tell` takes a note on what to do.
void become_case_if_debugged(const Job& job, const Sink& tell);

/// Runs and judges a job of one case, and prints its verdict. The case writes straight to this
/// process's standard output, unless its output has to be read.
Verdict run_in_foreground(Job job, const Sink& print);

/// Runs and judges a job of one case, and neither shows its output nor keeps its files.
Outcome run_unseen(Job job);

}  // namespace gpu_sharding
