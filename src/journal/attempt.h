#pragma once

#include <memory>

#include "job/outcome.h"
#include "journal/header.h"

namespace gpu_sharding {

/// One try of one case. A case's final verdict is a function of its attempts alone.
struct Attempt {
  std::string name;
  Outcome outcome;
  double began = 0;                         ///< Seconds since 1970.
  std::string plan = {};                    ///< The plan's fingerprint.
  std::optional<std::string> device = {};   ///< The model of its GPUs.
  std::optional<std::string> visible = {};  ///< The value of its visibility variable.
  std::optional<std::string> command = {};  ///< A shell line that reproduces a failure.
  /// A provisional attempt is written before its case starts, in case the launcher is killed. The
  /// case's next line replaces it.
  bool provisional = false;
  /// The start of CTest that made the attempt. The reader sets it from the journal's first line.
  std::shared_ptr<const JournalHeader> start = {};
};

/// Returns the verdict that a journal has for this one. It calls an expected failure a skip.
Verdict stored_verdict(Verdict verdict);

std::string attempt_to_line(const Attempt& attempt);
/// Throws if the line is damaged.
Attempt attempt_from_line(std::string_view line);

}  // namespace gpu_sharding
