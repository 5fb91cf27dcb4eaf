#pragma once

#include "launch/output.h"
#include "launch/verdict.h"
#include "os/conversation.h"

namespace gpu_sharding {

/// One process of a worker, which runs case after case. `docs/worker-protocol.md` says how the two
/// sides talk.
class Worker {
 public:
  /// How a process has begun.
  struct Ready {};
  struct Skipping {};  ///< It has said that it skips, which only a process for each case can prove.
  using Start = std::variant<Ready, Skipping, Outcome>;

  /// Starts the process for `job`, which must outlive this. `print` takes what it prints outside
  /// any case.
  Worker(const Job& job, Sink print);

  /// Waits until the process is ready. If it never is, this returns the failure of its first case.
  Start await_greeting();

  bool is_output_relayed() const { return conversation_.is_output_relayed(); }

  /// Runs one case that shares the worker, and passes on its output. After a failure, only `finish`
  /// may be called.
  Outcome run(const Job& job, const Sink& print);

  /// How a process has ended, outside its cases.
  struct End {
    std::optional<std::string> fault = {};
    SharedProcess manner = SharedProcess::EndsBadly;  ///< A bad end after a failure is no fault.
  };

  End finish();

 private:
  enum class State { Sound, HasFailed, Broken };

  void take_outside(std::string_view piece);

  const Job& job_;
  Sink print_;
  os::Conversation conversation_;
  PatternSearch outside_;
  OutputExcerpt excerpt_;  ///< It has the output outside any case.
  uint64_t next_id_;
  State state_ = State::Sound;
};

}  // namespace gpu_sharding
