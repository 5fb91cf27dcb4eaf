#pragma once

#include "base/boxed.h"
#include "base/text.h"

namespace gpu_sharding {

/// How one try of a case ended. `Xfailed` means that it failed in the way that was expected.
enum class Verdict { Passed, Xfailed, Skipped, Failed };

/// Returns `passed`, `xfailed`, `skipped` or `failed`.
std::string verdict_name(Verdict verdict);
std::optional<Verdict> parse_verdict(std::string_view name);

/// The exit code with which the launcher tells CTest of a skip or an expected failure.
constexpr int kSkipExitCode = 77;

/// Returns the exit code that tells CTest the verdict.
int exit_code_for(Verdict verdict);

/// What happens to a process that several cases share. Its cases are reported in between.
enum class SharedProcess {
  Begins,
  EndsWell,
  EndsBadly,  ///< It was cut short, or ended as a failed case makes it end.
  /// It has also gone wrong outside its cases. A failed case may be the cause, or an earlier one.
  EndsInDoubt,
};

/// A verdict, with what a reader needs to understand it.
struct Outcome {
  Verdict verdict = Verdict::Failed;
  std::string note = {};  ///< The reason, as the test prints it. A plain pass has none.
  std::optional<double> seconds = {};
  /// The head and the tail of what the case printed. See `keeps_output`.
  Boxed<std::string> output = {};

  /// Says whether a reader would look at the output for the cause of this verdict.
  bool keeps_output() const { return verdict == Verdict::Failed || verdict == Verdict::Skipped; }
};

}  // namespace gpu_sharding
