#include "os/guard.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/descendants.h"
#include "os/signals.h"

namespace gpu_sharding::os {
namespace {

/// Has the kernel send this process SIGTERM when its parent dies. The parent may have died before
/// the request, so that is checked afterwards.
void end_with_parent(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent) die_of(SIGTERM);
}

/// Passes interrupts on to the child, and ends as the child does.
[[noreturn]] void guard(pid_t child, const SignalWatch& signals) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    pollfd watched{signals.descriptor(), POLLIN, 0};
    poll(&watched, 1, -1);
    if (const auto interrupt = signals.take_interrupt()) kill(child, *interrupt);
  }
  if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
  stop_descendants();
  die_of(WTERMSIG(status));
}

}  // namespace

// A process that is killed with SIGKILL cannot stop its descendants, so two processes watch each
// other. If the worker is killed, the guard adopts its orphans and stops them. If the guard is
// killed, the worker gets SIGTERM as its parent-death signal, and stops its descendants as on any
// interrupt. If the guard's own parent dies, the guard gets SIGTERM and passes it on.
void run_guarded(const std::function<int()>& work) {
  std::signal(SIGTERM, SIG_DFL);
  end_with_parent(getppid());
  adopt_orphans();
  const SignalWatch signals;
  const pid_t self = getpid();
  const pid_t child = fork();
  if (child < 0) throw system_error("cannot fork");
  if (child > 0) guard(child, signals);
  signals.unblock();
  end_with_parent(self);
  _exit(work());
}

}  // namespace gpu_sharding::os
