#include "plan/find_case.h"

#include "base/suggest.h"
#include "plan/case_names.h"

namespace gpu_sharding {

FoundCase find_case(const Plan& plan, const std::string& name) {
  constexpr size_t kMostCompared = 100'000;
  Strings similar;
  for (const MatrixPlan& part : plan.matrices) {
    Case current(*part.set, plan.machine);
    const bool may_hold_it = starts_with(name, part.matrix->label);
    for (CaseNumber number = 0; number < std::min(part.cases.size(), may_hold_it ? SIZE_MAX : 1);
         ++number) {
      current.seek(number);
      if (current.name() == name) return {&part, number};
      if (similar.size() < kMostCompared) similar.push_back(current.name());
    }
  }
  if (const size_t more = name.rfind("_more-"); more != std::string::npos) {
    throw Error(cat(quote(name), " is a batch, and not a case"),
                cat("its first case is ", quote(name.substr(0, name.rfind(',', more)))));
  }
  for (const MatrixPlan& part : plan.matrices) {
    const auto fault =
        part.count_unlisted() > 0 ? CaseNames(*part.matrix).fault_in(name) : std::nullopt;
    if (fault) throw Error(cat("unknown case ", quote(name)), *fault);
  }
  auto guess = closest(name, similar);
  for (const std::string& candidate : similar) {
    if (!guess && starts_with(candidate, name)) guess = candidate;
  }
  throw Error(cat("unknown case ", quote(name)),
              cat(offer_guess(guess), "'gpu-sharding list' shows every name"));
}

}  // namespace gpu_sharding
