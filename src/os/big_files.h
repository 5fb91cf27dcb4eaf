#pragma once

#include "base/text.h"
#include "os/elf.h"

namespace gpu_sharding::os {

/// Passes each line of a text file to `take`, without its `\n`, until that returns false. The file
/// may be of any size, because only one line is held at a time. Throws if it cannot be read, or has
/// a line of more than 256 MiB.
void for_each_line(const std::string& path, const std::function<bool(std::string_view)>& take);

/// Returns a hash of all that the file holds outside `gaps`, which are in order, or nothing if it
/// cannot be read.
std::optional<uint64_t> content_hash(const std::string& path,
                                     const std::vector<ByteRange>& gaps = {});

}  // namespace gpu_sharding::os
