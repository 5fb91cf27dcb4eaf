#pragma once

#include "plan/sample/search.h"

namespace gpu_sharding {

/// Returns which slice a round takes, when the pool is cut into slices of this size.
size_t slice_of_round(int64_t round, size_t pool_size, size_t slice_size);

/// Cuts `cases`, which are in random order, into slices that each cover as much as they can beside
/// `given`, and returns one. The last can be short.
Cases cut_slice(const Cases& cases, size_t slice_size, size_t wanted, const TupleSpace& space,
                const Cases& given, Random& random, int64_t effort);

}  // namespace gpu_sharding
