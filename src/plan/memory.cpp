#include "plan/memory.h"

namespace gpu_sharding {

std::vector<Assignment> remembered_cover(const Memory& memory, const CoverTask& task,
                                         const Share& share) {
  const auto* strength = std::get_if<Strength>(&share);
  const size_t amount = strength != nullptr ? strength->values : std::get<Count>(share).cases;
  const auto search = [&] {
    return strength != nullptr ? cover_tuples(task, amount) : cover_most(task, amount);
  };
  // Such a search takes no longer than reading a file, and `PER` can make thousands.
  if (task.paths.count() <= 16 || task.effort_share < 1e-3) return search();
  const uint64_t key = hash_text(cat("cover ", share.index(), " ", amount), task.hash());
  std::vector<Assignment> rows;
  if (const auto words = memory.recall(key)) {
    for (size_t at = 0; at < words->size(); at += task.paths.columns())
      rows.emplace_back(words->data() + at, words->data() + at + task.paths.columns());
    return rows;
  }
  rows = search();
  Memory::Words words;
  for (const Assignment& row : rows) words.insert(words.end(), row.begin(), row.end());
  memory.remember(key, words);
  return rows;
}

}  // namespace gpu_sharding
