#include "declare/groups.h"

#include "base/regex.h"
#include "base/suggest.h"

namespace gpu_sharding {
namespace {

void keep_common(std::vector<Error>& kept, const std::vector<Error>& others) {
  const auto is_own = [&](const Error& error) {
    return !has_any(others, [&](const Error& other) { return other.message == error.message; });
  };
  erase_where(kept, is_own);
}

}  // namespace

Strings members_of_group(const Arguments& call, const Strings& matrices) {
  call.require_one_of({"MATCHING"});
  const std::string pattern = call.all("MATCHING")[0];
  const Place place = call.place("MATCHING");
  const Regex regex = at_place(place, [&] { return Regex(pattern); });
  Strings members;
  std::copy_if(matrices.begin(), matrices.end(), std::back_inserter(members),
               [&](const std::string& name) { return regex.search(name); });
  if (!members.empty()) return members;
  throw Error(place, cat(quote(pattern), " matches the name of no matrix"),
              matrices.empty() ? "for the project's own tests, use gpu_sharding_adopt()"
                               : suggest(without_anchors(pattern), matrices, "the matrices are"));
}

void GroupDoubts::add(const Arguments& call, const std::vector<Error>& warnings,
                      const std::vector<Error>& unknown_values) {
  const auto known = std::find_if(calls_.begin(), calls_.end(),
                                  [&](const Doubts& doubts) { return doubts.call == &call; });
  if (known == calls_.end()) return calls_.push_back({&call, warnings, unknown_values});
  keep_common(known->warnings, warnings);
  keep_common(known->errors, unknown_values);
}

void GroupDoubts::report(std::vector<Error>& warnings) const {
  ErrorCollector errors;
  for (const Doubts& doubts : calls_) {
    warnings.insert(warnings.end(), doubts.warnings.begin(), doubts.warnings.end());
    for (const Error& error : doubts.errors) errors.attempt([&] { throw Error(error); });
  }
  errors.throw_if_any();
}

}  // namespace gpu_sharding
