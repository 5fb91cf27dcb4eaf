#pragma once

#include "cover/cover.h"
#include "declare/suite.h"

namespace gpu_sharding {

/// Keeps the results of long work from one plan to the next. A key is a hash of all that its result
/// depends on, so a plan is the same with a memory as without.
struct Memory {
  using Words = std::vector<uint32_t>;

  std::function<std::optional<Words>(uint64_t key)> recall = [](uint64_t) { return std::nullopt; };
  std::function<void(uint64_t key, const Words&)> remember = [](uint64_t, const Words&) {};
};

/// Returns the rows for a share that is a `Strength` or a `Count`.
std::vector<Assignment> remembered_cover(const Memory& memory, const CoverTask& task,
                                         const Share& share);

}  // namespace gpu_sharding
