#include "job/outcome.h"

namespace gpu_sharding {

std::string verdict_name(Verdict verdict) {
  switch (verdict) {
    case Verdict::Passed: return "passed";
    case Verdict::Xfailed: return "xfailed";
    case Verdict::Skipped: return "skipped";
    case Verdict::Failed: break;
  }
  return "failed";
}

std::optional<Verdict> parse_verdict(std::string_view name) {
  for (const Verdict verdict :
       {Verdict::Passed, Verdict::Xfailed, Verdict::Skipped, Verdict::Failed}) {
    if (verdict_name(verdict) == name) return verdict;
  }
  return std::nullopt;
}

int exit_code_for(Verdict verdict) {
  if (verdict == Verdict::Failed) return 1;
  return verdict == Verdict::Passed ? 0 : kSkipExitCode;
}

}  // namespace gpu_sharding
