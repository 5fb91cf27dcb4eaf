#pragma once

#include "os/descriptor.h"
#include "os/environment.h"
#include "report/style.h"

namespace gpu_sharding {

/// Returns a style that has colours if the stream is a terminal that shows them, and `NO_COLOR` is
/// not set.
inline Style style_for(os::Stream stream = os::Stream::Output) {
  return {os::is_terminal(stream) && os::variable("NO_COLOR").value_or("").empty() &&
          os::variable("TERM").value_or("dumb") != "dumb"};
}

}  // namespace gpu_sharding
