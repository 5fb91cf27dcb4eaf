#include "plan/sample/slices.h"

namespace gpu_sharding {
namespace {

/// Cases are traded only among so many neighbouring slices, which bounds the work for small ratios.
constexpr size_t kSlicesInBlock = 32;

/// How often one slice has each tuple.
class SliceCounts {
 public:
  SliceCounts(const TupleSpace& space, const Cases& given)
      : space_(space), counts_(space.tuple_count()) {
    for (const CaseNumber number : given) add(space.point(number), 1);
  }

  void add(const TupleSpace::Point& point, int32_t times) {
    for (const TupleSpace::Choice& choice : space_.choices())
      counts_[choice.tuple_of(point)] += times;
  }

  int64_t gain_of_exchange(const TupleSpace::Point& out, const TupleSpace::Point& in) const {
    int64_t gain = 0;
    for (const TupleSpace::Choice& choice : space_.choices()) {
      const uint32_t lost = choice.tuple_of(out);
      const uint32_t won = choice.tuple_of(in);
      if (lost == won) continue;
      gain += (static_cast<int64_t>(counts_[won] == 0) - static_cast<int64_t>(counts_[lost] == 1)) *
              weight_of(space_, choice);
    }
    return gain;
  }

 private:
  const TupleSpace& space_;
  std::vector<int32_t> counts_;
};

}  // namespace

size_t slice_of_round(int64_t round, size_t pool_size, size_t slice_size) {
  if (slice_size == 0) return 0;
  const auto slices = static_cast<int64_t>((pool_size + slice_size - 1) / slice_size);
  return static_cast<size_t>((round % slices + slices) % slices);
}

// The cases are first cut in their random order. Hill climbing then swaps two random cases between
// their slices whenever the two slices together cover more for it, until the effort is spent. Every
// round repeats the same climb and takes another slice, so the slices never overlap.
Cases cut_slice(const Cases& cases, size_t slice_size, size_t wanted, const TupleSpace& space,
                const Cases& given, Random& random, int64_t effort) {
  const auto part = [](const Cases& all, size_t number, size_t size) {
    return Cases(all.data() + number * size,
                 all.data() + std::min(all.size(), (number + 1) * size));
  };
  Cases block = part(cases, wanted / kSlicesInBlock, kSlicesInBlock * slice_size);
  std::vector<SliceCounts> slices((block.size() + slice_size - 1) / slice_size,
                                  SliceCounts(space, given));
  for (size_t at = 0; at < block.size(); ++at)
    slices[at / slice_size].add(space.point(block[at]), 1);

  for (const auto step = static_cast<int64_t>(2 * space.choices().size()); step > 0 && effort > 0;
       effort -= step) {
    const size_t a = random.below(block.size());
    const size_t b = random.below(block.size());
    SliceCounts& slice_a = slices[a / slice_size];
    SliceCounts& slice_b = slices[b / slice_size];
    const TupleSpace::Point point_a = space.point(block[a]);
    const TupleSpace::Point point_b = space.point(block[b]);
    if (&slice_a == &slice_b ||
        slice_a.gain_of_exchange(point_a, point_b) + slice_b.gain_of_exchange(point_b, point_a) <=
            0)
      continue;
    slice_a.add(point_a, -1);
    slice_a.add(point_b, 1);
    slice_b.add(point_b, -1);
    slice_b.add(point_a, 1);
    std::swap(block[a], block[b]);
  }
  return part(block, wanted % kSlicesInBlock, slice_size);
}

}  // namespace gpu_sharding
