#include "os/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

#include <cmath>
#include <utility>

#include "base/number.h"
#include "os/descendants.h"
#include "os/environment.h"
#include "os/signals.h"
#include "os/spawn.h"

namespace gpu_sharding::os {
namespace {

/// Runs commands in a single-threaded event loop. One `poll` waits for output on any command's
/// pipe, for a signal, and for the deadline. Signals arrive through a descriptor, so a child's end
/// cannot slip between a check and the wait.
///
/// Without `awaits_output`, a command ends when its process does, because a background process may
/// hold its pipe open. The loop ends when every command has ended, the deadline has passed, or
/// this process is interrupted. All remaining descendants are then stopped, unless the commands
/// ended by themselves and `leave_background` is set.
class Supervisor {
 public:
  explicit Supervisor(const Supervision& supervision)
      : supervision_(supervision), deadline_(supervision.timeout) {
    if (deadline_) ending_at_deadline_ = TimedOut{*deadline_};
    adopt_orphans();
  }

  std::vector<Ending> run(const std::vector<Command>& commands) {
    children_.resize(commands.size());
    try {
      for (size_t i = 0; i < commands.size(); ++i) start(i, commands[i]);
      while (!stopping_ && any_running()) wait_for_events();
    } catch (...) {
      stop_descendants();
      throw;
    }
    if (stopping_ || interrupt_ || !supervision_.leave_background) stop_descendants();
    if (interrupt_) throw Interrupted{*interrupt_};

    std::vector<Ending> endings;
    for (size_t i = 0; i < children_.size(); ++i) {
      if (is_running(children_[i]) && std::holds_alternative<TimedOut>(ending_at_deadline_))
        children_[i].ending.reset();
      children_[i].process.drain(sink_of(i));
      endings.push_back(children_[i].ending.value_or(ending_at_deadline_));
    }
    return endings;
  }

 private:
  struct Child {
    Spawned process;
    std::optional<Ending> ending;
    bool is_reported = false;
  };

  void start(size_t index, const Command& command) {
    try {
      children_[index].process = spawn(command);
    } catch (const Error& error) {
      finish(index, NotStarted{error.message});
    }
  }

  bool is_running(const Child& child) const {
    return !child.ending || (supervision_.awaits_output && child.process.output.is_open());
  }

  bool any_running() const {
    return has_any(children_, [&](const Child& child) { return is_running(child); });
  }

  double elapsed() const { return monotonic_seconds() - started_; }

  void wait_for_events() {
    int milliseconds = -1;
    if (supervision_.watch) {
      supervision_.watch();
      restart_clock_if_asked();
    }
    if (deadline_) {
      const double left = *deadline_ - elapsed();
      if (left <= 0) return time_out();
      // Waiting an hour at a time keeps the milliseconds within an `int`.
      milliseconds = static_cast<int>(std::ceil(std::min(left, 3600.0) * 1000));
    }
    if (supervision_.watch && (milliseconds < 0 || milliseconds > 50)) milliseconds = 50;
    std::vector<pollfd> watched;
    for (const Child& child : children_) watched.push_back({child.process.output.get(), POLLIN, 0});
    watched.push_back({signals_.descriptor(), POLLIN, 0});
    if (poll(watched.data(), watched.size(), milliseconds) <= 0) return;

    for (size_t i = 0; i < children_.size(); ++i) {
      if (watched[i].revents != 0) children_[i].process.forward(sink_of(i));
      report_if_ended(i);
    }
    restart_clock_if_asked();
    if (watched.back().revents == 0) return;
    if (const auto signal = signals_.take_interrupt()) interrupt(*signal);
    if (!stopping_) reap();
  }

  void restart_clock_if_asked() {
    if (supervision_.timeout && supervision_.restarts_clock && supervision_.restarts_clock())
      deadline_ = elapsed() + *supervision_.timeout;
  }

  void time_out() {
    stopping_ = true;
    if (!supervision_.on_timeout || !std::holds_alternative<TimedOut>(ending_at_deadline_)) return;
    for (size_t i = 0; i < children_.size(); ++i) {
      Child& child = children_[i];
      if (child.ending) continue;
      supervision_.on_timeout(child.process.pid.value(), sink_of(i));
    }
  }

  void interrupt(int signal) {
    stopping_ = interrupt_ || supervision_.shared_signal != signal_name(signal);
    interrupt_ = signal;
    if (stopping_) return;
    deadline_ = elapsed() + 60;
    for (const Child& child : children_) {
      if (child.process.pid && !child.ending) kill(*child.process.pid, signal);
    }
  }

  void reap() {
    int status = 0;
    for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
      for (size_t i = 0; i < children_.size(); ++i) {
        if (children_[i].process.pid != pid || children_[i].ending) continue;
        finish(i, ending_of_status(status));
      }
    }
  }

  void finish(size_t index, const Ending& ending) {
    children_[index].process.drain(sink_of(index));
    children_[index].ending = ending;
    report_if_ended(index);
  }

  void report_if_ended(size_t index) {
    Child& child = children_[index];
    if (!supervision_.on_end || is_running(child) || std::exchange(child.is_reported, true)) return;
    const auto patience = supervision_.on_end(index, child.ending.value());
    if (patience && (!deadline_ || elapsed() + *patience < *deadline_ || *patience == 0)) {
      deadline_ = elapsed() + *patience;
      ending_at_deadline_ = Stopped{};
    }
  }

  Sink sink_of(size_t index) const {
    return [this, index](std::string_view piece) { supervision_.on_output(index, piece); };
  }

  const Supervision& supervision_;
  const SignalWatch signals_;
  const double started_ = monotonic_seconds();
  std::vector<Child> children_;
  std::optional<double> deadline_;         ///< It is in seconds since `started_`.
  Ending ending_at_deadline_ = Stopped{};  ///< The commands that still run then get this ending.
  bool stopping_ = false;
  std::optional<int> interrupt_;
};

}  // namespace

std::string describe(const Ending& ending) {
  if (const auto* e = std::get_if<Exited>(&ending)) return cat("exited with code ", e->code);
  if (const auto* e = std::get_if<Signalled>(&ending)) return cat("was killed by ", e->signal);
  if (const auto* e = std::get_if<NotStarted>(&ending)) return cat("could not start: ", e->reason);
  if (const auto* e = std::get_if<TimedOut>(&ending)) {
    return cat("timed out after ", format_number(e->seconds), " s");
  }
  return "was stopped";
}

bool exited_with(const Ending& ending, int code) {
  const auto* exited = std::get_if<Exited>(&ending);
  return exited != nullptr && exited->code == code;
}

std::vector<Ending> run_together(const std::vector<Command>& commands,
                                 const Supervision& supervision) {
  return Supervisor(supervision).run(commands);
}

Ending run_one(const Command& command, const Supervision& supervision) {
  return run_together({command}, supervision).front();
}

Ending run_beside(const Command& command, double timeout, const Sink& print) {
  Spawned child;
  try {
    child = spawn(command);
  } catch (const Error& error) {
    return NotStarted{error.message};
  }
  const double deadline = monotonic_seconds() + timeout;
  int status = 0;
  while (waitpid(child.pid.value(), &status, WNOHANG) == 0) {
    if (monotonic_seconds() > deadline) {
      kill(child.pid.value(), SIGKILL);
      return TimedOut{timeout};
    }
    pollfd watched{child.output.get(), POLLIN, 0};
    if (poll(&watched, 1, 10) > 0) child.forward(print);
  }
  child.drain(print);
  return ending_of_status(status);
}

Captured run_and_capture(const Command& command, std::optional<double> timeout) {
  std::string output;
  const auto keep = [&](size_t, std::string_view piece) { output += piece; };
  const Ending ending = run_one(command, {timeout, keep});
  return {ending, output};
}

}  // namespace gpu_sharding::os
