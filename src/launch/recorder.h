#pragma once

#include "job/batch.h"
#include "journal/attempt.h"

namespace gpu_sharding {

/// The end of some output, which is what is recorded of a failure.
class OutputTail {
 public:
  void add(std::string_view piece);
  std::string text() const;

 private:
  std::string kept_;
};

/// Makes attempts of one job's cases, and adds them to the journal of the CTest that started the
/// job. A job that is run by hand has no journal.
class Recorder {
 public:
  /// If this start of CTest repeats cases, the batch is recorded as failed until it has ended.
  Recorder(const Job& job, const Batch& batch);

  /// Takes the next case, which began when the one before it ended.
  void add(const BatchMember& member, Outcome outcome);
  /// Writes what has been added. Throws if it cannot.
  void write();

 private:
  const Job& job_;
  std::optional<std::string> journal_;
  std::vector<Attempt> attempts_;
  double next_began_;
};

/// Returns a shell line that runs this one case of the job without the launcher.
std::string reproduction_of(Job job, const BatchMember& member);

}  // namespace gpu_sharding
