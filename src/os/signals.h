#pragma once

#include <csignal>

#include "os/descriptor.h"

namespace gpu_sharding::os {

/// Returns a name such as `SIGSEGV`, or `signal 40` for a signal without a usual name.
std::string signal_name(int number);

/// Thrown when a signal has asked this process to stop, so that it tidies up on the way out.
struct Interrupted {
  int signal;
};

/// Ends this process as the signal would have, so that its parent sees the true cause.
[[noreturn]] void die_of(int signal);

/// Does the same without a core dump, for a signal that another process has died of.
[[noreturn]] void die_quietly_of(int signal);

/// While it exists, the end of a child and requests to stop make a descriptor readable instead of
/// having their usual effect.
class SignalWatch {
 public:
  SignalWatch();
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch();

  int descriptor() const { return descriptor_.get(); }

  /// Takes the pending signals, and returns one that asked this process to stop.
  std::optional<int> take_interrupt() const;
  /// Waits for at most `seconds`. Throws `Interrupted` if this process is asked to stop.
  void pause(double seconds) const;
  /// Restores the signal mask. A forked child calls this, because it never runs the destructor.
  void unblock() const;

 private:
  sigset_t previous_{};
  Descriptor descriptor_;
};

}  // namespace gpu_sharding::os
