#include "os/spawn.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "os/files.h"
#include "os/signals.h"

namespace gpu_sharding::os {
namespace {

/// This process's environment with the command's changes. Each entry views a whole C string or
/// `std::string`, so a null character follows it, as `execve` needs.
using Environment = std::vector<std::string_view>;

Environment environment_of(const Command& command) {
  Environment entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const std::string& change : command.environment) {
    const std::string start = change.substr(0, change.find('=')) + "=";
    const auto is_changed = [&](std::string_view entry) { return starts_with(entry, start); };
    erase_where(entries, is_changed);
    if (contains(change, "=")) entries.emplace_back(change);
  }
  return entries;
}

/// Returns the path of the command's program. As CTest does, it tries the working directory before
/// `PATH`.
std::string find_program(const Command& command, const Environment& environment) {
  const std::string& name = command.arguments.front();
  if (contains(name, "/")) return name;
  std::string_view folders = "/bin:/usr/bin";
  for (std::string_view entry : environment) {
    if (strip_prefix(entry, "PATH=")) folders = entry;
  }
  for (const std::string& folder : split(cat(".:", folders), ':')) {
    std::string path = cat(folder, "/", name);
    const bool as_it_is = starts_with(path, "/") || command.directory.empty();
    const std::string from_here = as_it_is ? path : cat(command.directory, "/", path);
    if (is_executable(from_here)) return path;
  }
  throw Error(cat(quote(name), " is neither an executable target nor a program on PATH"));
}

/// Returns the null-terminated list that `execve` takes. The cast is safe, because `execve` does
/// not write to the texts.
template <class Texts>
std::vector<char*> pointers_to(const Texts& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const auto& text : texts) pointers.push_back(const_cast<char*>(text.data()));
  pointers.push_back(nullptr);
  return pointers;
}

/// All that the child needs, made in advance. After `vfork` the child borrows this process's
/// memory, so it may only make system calls.
struct Prepared {
  const char* program;
  const char* directory;
  char* const* arguments;
  char* const* environment;
  int output;
  int errors;
  int failure;  ///< If the program cannot start, the child writes `errno` here as one byte.
  std::optional<std::array<int, 2>> channels;
  bool may_be_traced;
};

/// Starts the child with `vfork`, because a plain `fork` would take a fifth of the launcher's time.
pid_t start_child(const Prepared& child) {
  const pid_t pid = vfork();
  if (pid != 0) return pid;
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (child.may_be_traced) prctl(PR_SET_PTRACER, getppid());
  dup2(child.output, STDOUT_FILENO);
  dup2(child.errors, STDERR_FILENO);
  int failure = child.failure;
  if (child.channels) {
    // Any of the three may be 3 or 4 itself, so all move out of the way first.
    const auto moved = [](int descriptor) { return fcntl(descriptor, F_DUPFD_CLOEXEC, 5); };
    failure = moved(failure);
    const int second = moved((*child.channels)[1]);
    dup2(moved((*child.channels)[0]), 3);
    dup2(second, 4);
  }
  // execvp would hand a file that is no program to the shell, where an empty one exits with 0.
  if (chdir(child.directory) == 0) execve(child.program, child.arguments, child.environment);
  const auto reason = static_cast<char>(errno);
  write_all(failure, {&reason, 1});
  _exit(EXIT_FAILURE);
}

}  // namespace

Spawned spawn(const Command& command, std::optional<std::array<int, 2>> channels) {
  const std::string directory = command.directory.empty() ? "." : command.directory;
  if (access((directory + "/").c_str(), X_OK) != 0)
    throw system_error(cat("cannot enter ", directory));
  const Environment environment = environment_of(command);
  const std::string program = find_program(command, environment);
  Pipe output;
  Pipe failure;
  const Descriptor errors(command.error_file.empty() ? -1
                                                     : open(command.error_file.c_str(),
                                                            O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  const int output_end = command.inherits_output ? STDOUT_FILENO : output.writer.get();
  const int error_end = command.inherits_output ? STDERR_FILENO : output.writer.get();
  const pid_t pid = start_child(
      {program.c_str(), directory.c_str(), pointers_to(command.arguments).data(),
       pointers_to(environment).data(), output_end, errors.is_open() ? errors.get() : error_end,
       failure.writer.get(), channels, command.may_be_traced});
  if (pid < 0) throw system_error("cannot fork");
  failure.writer.close();
  const std::string reason = failure.reader.read_some().value_or("");
  if (!reason.empty()) {
    waitpid(pid, nullptr, 0);
    errno = static_cast<unsigned char>(reason[0]);
    if (errno == ENOEXEC && command.may_be_shell_script) {
      Command script = command;
      script.arguments[0] = program;
      script.arguments.insert(script.arguments.begin(), "/bin/sh");
      script.may_be_shell_script = false;
      return spawn(script, channels);
    }
    throw system_error(program);
  }
  fcntl(output.reader.get(), F_SETFL, O_NONBLOCK);
  return {pid, std::move(output.reader)};
}

void become(const Command& command) {
  const Environment environment = environment_of(command);
  const std::string program = find_program(command, environment);
  if (!command.directory.empty() && chdir(command.directory.c_str()) != 0)
    throw system_error(cat("cannot enter ", command.directory));
  execve(program.c_str(), pointers_to(command.arguments).data(), pointers_to(environment).data());
  throw system_error(cat("cannot start ", program));
}

std::optional<std::string> program_file(const Command& command) {
  try {
    return absolute_path(find_program(command, environment_of(command)), command.directory);
  } catch (const Error&) {
    return std::nullopt;
  }
}

Ending ending_of_status(int status) {
  if (WIFEXITED(status)) return Exited{WEXITSTATUS(status)};
  return Signalled{signal_name(WTERMSIG(status)), WTERMSIG(status)};
}

size_t Spawned::forward(const Sink& take) {
  const auto piece = output.is_open() ? output.read_some() : std::nullopt;
  if (!piece) return 0;
  if (piece->empty()) {
    output.close();
  } else {
    take(*piece);
  }
  return piece->size();
}

void Spawned::drain(const Sink& take) {
  size_t size = forward(take);
  if (size == 0) return;
  int64_t left = fcntl(output.get(), F_GETPIPE_SZ);
  while (size > 0 && (left -= static_cast<int64_t>(size)) >= 0) size = forward(take);
}

}  // namespace gpu_sharding::os
