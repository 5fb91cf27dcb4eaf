#pragma once

#include "base/text.h"

// What the system tells about running processes. A process that is gone, or is another user's,
// gives an empty answer.
namespace gpu_sharding::os {

int parent_process();

/// Returns text that no other process of this boot has had.
std::string identity_of_process(int process);

/// Returns the arguments, with the first replaced by the absolute path of the program.
Strings command_line_of(int process);

/// Returns the changes that make this process's environment into the one that the other began with.
Strings changes_to_environment_of(int process);

/// Returns the current directory of the process that started this one.
std::optional<std::string> directory_of_parent_of(int process);

struct OpenFile {
  std::string name;  ///< The path by which it was opened.
  std::string path;  ///< A path that leads to it, even if it has been removed.
};
std::vector<OpenFile> open_files_of(int process);

std::optional<int> parent_of(int process);
/// Returns the ids of all processes.
std::vector<int> all_processes();

/// Returns this process's command line as the kernel has it. Under Valgrind, that starts with
/// Valgrind's own words.
Strings true_command_line();

/// Returns the `NAME=value` entries with which the process started.
Strings starting_environment_of(int process);
/// Returns the name of the process's program, without its folder.
std::string program_name_of(int process);

/// Returns the process that traces this one, as a debugger does.
std::optional<int> tracer_id();

}  // namespace gpu_sharding::os
