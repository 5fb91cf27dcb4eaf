#include "job/batch.h"

#include "base/error.h"
#include "base/number.h"

namespace gpu_sharding {

std::string batch_to_text(const Batch& batch) {
  std::string text;
  const std::string_view end("\0", 1);
  for (const auto& [test_name, id, group_size] : batch)
    text += cat(test_name, end, id, end, group_size, end);
  return text + "end";
}

Batch batch_from_text(std::string_view text) {
  const Strings fields = split(text, '\0');
  if (fields.size() < 4 || fields.size() % 3 != 1 || fields.back() != "end")
    throw Error("a batch's file is damaged");
  Batch batch;
  for (size_t at = 0; at + 1 < fields.size(); at += 3) {
    const auto group_size = static_cast<size_t>(parse_integer(fields[at + 2]).value_or(0));
    batch.push_back({fields[at], fields[at + 1], group_size});
  }
  return batch;
}

}  // namespace gpu_sharding
