#pragma once

#include <array>

#include "os/descriptor.h"
#include "os/process.h"

namespace gpu_sharding::os {

struct Spawned {
  std::optional<int> pid;
  Descriptor output;  ///< Its standard output and error. Reading does not block.

  /// Passes on one piece of output, and returns its size.
  size_t forward(const Sink& take);

  /// Passes on what the pipe holds, and no more: a background process could refill it for ever.
  void drain(const Sink& take);
};

/// Starts the command, or throws the reason why it cannot start. It gets `channels` as its
/// descriptors 3 and 4.
Spawned spawn(const Command& command, std::optional<std::array<int, 2>> channels = {});

/// Returns the absolute path of the file that the command would start, if there is one.
std::optional<std::string> program_file(const Command& command);

/// Returns the ending of a process that has this status, as `waitpid` gives it.
Ending ending_of_status(int status);

/// Replaces this process by the command, or throws the reason why it cannot start.
[[noreturn]] void become(const Command& command);

}  // namespace gpu_sharding::os
