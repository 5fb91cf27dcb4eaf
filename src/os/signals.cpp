#include "os/signals.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

namespace gpu_sharding::os {

std::string signal_name(int number) {
  const std::initializer_list<std::pair<int, const char*>> names = {
      {SIGABRT, "SIGABRT"}, {SIGALRM, "SIGALRM"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
      {SIGHUP, "SIGHUP"},   {SIGILL, "SIGILL"},   {SIGINT, "SIGINT"},   {SIGKILL, "SIGKILL"},
      {SIGPIPE, "SIGPIPE"}, {SIGQUIT, "SIGQUIT"}, {SIGSEGV, "SIGSEGV"}, {SIGSYS, "SIGSYS"},
      {SIGTERM, "SIGTERM"}, {SIGTRAP, "SIGTRAP"}, {SIGUSR1, "SIGUSR1"}, {SIGUSR2, "SIGUSR2"},
      {SIGXCPU, "SIGXCPU"}, {SIGXFSZ, "SIGXFSZ"}};
  for (const auto& [known, name] : names) {
    if (known == number) return name;
  }
  return cat("signal ", number);
}

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  kill(getpid(), signal);
  _exit(128 + signal);
}

void die_quietly_of(int signal) {
  prctl(PR_SET_DUMPABLE, 0);
  die_of(signal);
}

SignalWatch::SignalWatch() {
  // With SIGCHLD ignored, which is inherited, the system would discard exit codes.
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t watched;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGPIPE, SIGUSR1, SIGUSR2}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN || signal == SIGTERM) sigaddset(&watched, signal);
  }
  descriptor_ = Descriptor(signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!descriptor_.is_open()) throw system_error("cannot watch for signals");
  sigprocmask(SIG_BLOCK, &watched, &previous_);
}

SignalWatch::~SignalWatch() {
  unblock();
}

void SignalWatch::unblock() const {
  sigprocmask(SIG_SETMASK, &previous_, nullptr);
}

void SignalWatch::pause(double seconds) const {
  // The first pass does not wait. It discards the signals of children that ended earlier, which
  // would cut the wait short.
  for (const int milliseconds : {0, static_cast<int>(seconds * 1000)}) {
    pollfd watched{descriptor(), POLLIN, 0};
    poll(&watched, 1, milliseconds);
    if (const auto signal = take_interrupt()) throw Interrupted{*signal};
  }
}

std::optional<int> SignalWatch::take_interrupt() const {
  signalfd_siginfo info{};
  while (read(descriptor_.get(), &info, sizeof info) > 0) {
    if (info.ssi_signo != SIGCHLD) return static_cast<int>(info.ssi_signo);
  }
  return std::nullopt;
}

}  // namespace gpu_sharding::os
