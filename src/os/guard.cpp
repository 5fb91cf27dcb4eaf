#include "os/guard.h"

#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdlib>

#include "os/descendants.h"
#include "os/signals.h"

namespace gpu_sharding::os {
namespace {

constexpr const char* kGuardName = "gpu-sharding";

/// Has the kernel send this process SIGTERM when its parent dies. The parent may have died before
/// the request, so that is checked afterwards.
void end_with_parent(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent) die_of(SIGTERM);
}

[[noreturn]] void guard(pid_t child, const SignalWatch& signals) {
  int status = 0;
  pid_t ended = 0;
  while ((ended = waitpid(child, &status, WNOHANG)) == 0) {
    pollfd watched{signals.descriptor(), POLLIN, 0};
    poll(&watched, 1, -1);
    if (const auto interrupt = signals.take_interrupt()) kill(child, *interrupt);
  }
  if (ended < 0) throw system_error(cat("cannot wait for process ", child));
  if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
  stop_descendants();
  die_quietly_of(WTERMSIG(status));
}

struct Worker {
  const std::function<int()>& work;
  const SignalWatch& signals;
  pid_t guard;
};

[[noreturn]] int work_and_exit(void* argument) {
  const Worker& worker = *static_cast<const Worker*>(argument);
  worker.signals.unblock();
  end_with_parent(worker.guard);
  _exit(worker.work());
}

/// Sanitizers, and tools that preload a library as Valgrind does, understand only a plain `fork`.
bool may_share_memory() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return false;
#elif defined(__has_feature)
  if (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer)) return false;
#endif
  return std::getenv("LD_PRELOAD") == nullptr;
}

/// Starts the worker as a process that shares this one's memory. Returns -1 if the system refuses,
/// as an emulator does.
pid_t start_in_shared_memory(Worker& worker) {
  constexpr size_t kStackSize = 8U << 20U;
  void* stack = mmap(nullptr, kStackSize, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
  if (stack == MAP_FAILED) return -1;
  // Otherwise the kernel clears the C library's thread id when this process leaves the memory, and
  // the worker's locks need that id.
  syscall(SYS_set_tid_address, nullptr);
  return clone(work_and_exit, static_cast<char*>(stack) + kStackSize, CLONE_VM | SIGCHLD, &worker);
}

/// Exits as the worker did, if that exits soon. Otherwise this process starts its program anew, to
/// have memory of its own. Until then the worker owns the heap and `errno`, so this only makes
/// system calls that succeed. It returns if the program cannot be started.
void leave_shared_memory(pid_t worker, const SignalWatch& signals) {
  constexpr int kMillisecondsShared = 50;
  pollfd watched{signals.descriptor(), POLLIN, 0};
  poll(&watched, 1, kMillisecondsShared);
  siginfo_t end{};
  waitid(P_PID, static_cast<id_t>(worker), &end, WEXITED | WNOHANG | WNOWAIT);
  if (end.si_pid == worker && end.si_code == CLD_EXITED) {
    waitpid(worker, nullptr, 0);
    _exit(end.si_status);
  }
  std::array<char, 16> id{};
  std::to_chars(id.data(), id.data() + id.size() - 1, worker);
  // Children, blocked and pending signals, and both `prctl` settings outlast this.
  execl("/proc/self/exe", kGuardName, "guard", id.data(), nullptr);
}

}  // namespace

// A process that is killed with SIGKILL cannot stop its descendants, so two processes watch each
// other. If the worker is killed, the guard adopts its orphans and stops them. If the guard is
// killed, the worker gets SIGTERM as its parent-death signal, and stops its descendants as on any
// interrupt. If the guard's own parent dies, the guard gets SIGTERM and passes it on.
//
// The page faults that follow a `fork` are the largest cost that a short case can be spared,
// so the two share their memory at first. They do not keep it so, because a killed worker can leave
// the heap in any state, and because the kernel, when out of memory, kills all who share a
// victim's.
void run_guarded(const std::function<int()>& work) {
  std::signal(SIGTERM, SIG_DFL);
  end_with_parent(getppid());
  adopt_orphans();
  const SignalWatch signals;
  Worker worker{work, signals, getpid()};
  pid_t child = may_share_memory() ? start_in_shared_memory(worker) : -1;
  if (child > 0) {
    leave_shared_memory(child, signals);
  } else {
    child = fork();
    if (child < 0) throw system_error("cannot fork");
    if (child == 0) work_and_exit(&worker);
  }
  guard(child, signals);
}

void resume_guard(int child) {
  prctl(PR_SET_NAME, kGuardName);
  guard(child, SignalWatch());
}

}  // namespace gpu_sharding::os
