#include "launch/worker.h"

#include "base/hash.h"
#include "base/number.h"
#include "launch/on_timeout.h"
#include "launch/ranks.h"
#include "os/environment.h"

namespace gpu_sharding {
namespace {

constexpr std::string_view kMarker = "--gpu-sharding-worker=1";
constexpr std::string_view kGreeting = "gpu-sharding-worker 1";

os::Command worker_command(const Job& job) {
  os::Command command = command_of_rank(job, 0);
  command.arguments.resize(command.arguments.size() - job.worker_arguments.value());
  command.arguments.emplace_back(kMarker);
  return command;
}

std::string line_of(std::string_view text) {
  return replace_all(replace_all(text, "\\", "\\\\"), "\n", "\\n") + "\n";
}

std::string request_for(const Job& job, const std::string& id) {
  const Strings& words = job.processes[0].command;
  std::string request =
      cat("case ", id, " ", job.worker_arguments.value(), " ", job.case_variables.size(), "\n");
  for (size_t at = words.size() - job.worker_arguments.value(); at < words.size(); ++at)
    request += line_of(words[at]);
  for (const std::string& assignment : job.case_variables) request += line_of(assignment);
  return request;
}

/// Returns the exit code in a line `done <id> <code>`.
std::optional<int> code_in(std::string_view line, const std::string& id) {
  const auto code = strip_prefix(line, cat("done ", id, " ")) ? parse_integer(line) : std::nullopt;
  return code && *code == static_cast<int>(*code) ? std::optional<int>(*code) : std::nullopt;
}

std::string breach(const std::string& line, std::string_view due) {
  return cat("broke the protocol: it said ", quote(printable(line)), " where ", due, " was due");
}

std::string how_to_be_a_worker(const Job& job, const os::Ending& ending) {
  if (std::holds_alternative<os::NotStarted>(ending)) return "";
  return cat(
      " before it answered as a worker\n  It was started as: ",
      shell_line(worker_command(job).arguments),
      "\n  BATCH needs a main() that returns gpu_sharding::serve(argc, argv, run_case), from "
      "<gpu_sharding/worker.h> of the target GpuSharding::worker. See docs/workers.md, or "
      "remove BATCH");
}

}  // namespace

Worker::Worker(const Job& job, Sink print)
    : job_(job),
      print_(std::move(print)),
      conversation_(worker_command(job)),
      outside_(job),
      next_id_(hash_text(os::unique_name())) {}

void Worker::take_outside(std::string_view piece) {
  print_(piece);
  outside_.add(piece);
  excerpt_.add(piece);
}

Worker::Start Worker::await_greeting() {
  PatternSearch search(job_);
  const auto reply = conversation_.ask(
      "", job_.timeout,
      [&](std::string_view piece) {
        take_outside(piece);
        search.add(piece);
      },
      timeout_handler(job_));
  const auto* line = std::get_if<std::string>(&reply);
  const os::Ending ending = line == nullptr ? std::get<os::Ending>(reply) : os::Exited{0};
  if (has_skipped(job_, {ending, search.finish()})) return Skipping();
  if (line != nullptr && *line == kGreeting) return Ready();
  Outcome outcome = failure(line != nullptr ? "the worker " + breach(*line, quote(kGreeting))
                                            : cat("the program ", os::describe(ending),
                                                  how_to_be_a_worker(job_, ending)));
  outcome.output = excerpt_.text();
  return outcome;
}

Outcome Worker::run(const Job& job, const Sink& print) {
  // No case can guess the next one's id, and so answer for it.
  const std::string id = short_hash(scramble(next_id_++));
  PatternSearch search(job);
  OutputExcerpt excerpt;
  const double began = os::monotonic_seconds();
  const auto reply = conversation_.ask(
      request_for(job, id), job.timeout,
      [&](std::string_view piece) {
        print(piece);
        search.add(piece);
        excerpt.add(piece);
      },
      timeout_handler(job));
  const double seconds = os::monotonic_seconds() - began;
  const auto* line = std::get_if<std::string>(&reply);
  const auto code = line == nullptr ? std::nullopt : code_in(*line, id);
  Outcome outcome;
  if (code) {
    outcome = judge_run(job, {{os::Exited{*code}, search.finish()}});
  } else if (line != nullptr) {
    outcome = failure("the worker " + breach(*line, quote(cat("done ", id, " <code>"))));
  } else if (const auto& ending = std::get<os::Ending>(reply);
             std::holds_alternative<os::Exited>(ending)) {
    outcome =
        failure(cat("the worker ", os::describe(ending),
                    " before the case ended; a case must return its code, and must not call exit"));
  } else {
    outcome = failure(os::describe(ending));
  }
  outcome.seconds = seconds;
  if (outcome.keeps_output()) outcome.output = excerpt.text();
  if (outcome.verdict == Verdict::Failed) state_ = code ? State::HasFailed : State::Broken;
  return outcome;
}

Worker::End Worker::finish() {
  // A failed case may have left the GPU in a state that the process cannot tidy up.
  constexpr double kSecondsAfterFailure = 5;
  std::optional<std::string> mishap;
  if (state_ != State::Broken) {
    conversation_.hang_up();
    const auto reply = conversation_.ask(
        "", state_ == State::Sound ? job_.timeout : kSecondsAfterFailure,
        [&](std::string_view piece) { take_outside(piece); },
        state_ == State::Sound ? timeout_handler(job_) : nullptr);
    if (const auto* line = std::get_if<std::string>(&reply)) {
      mishap = breach(*line, "its end");
    } else if (!os::exited_with(std::get<os::Ending>(reply), 0)) {
      mishap = os::describe(std::get<os::Ending>(reply));
    }
  }
  const PatternsFound found = outside_.finish();
  if (state_ == State::Sound && mishap) return {"after its last case, the worker " + *mishap};
  if (found.fail || found.fail_expression)
    return {"outside any case, " + pattern_fault(job_, found)};
  if (mishap) return {std::nullopt, SharedProcess::EndsInDoubt};
  return {std::nullopt,
          state_ == State::Broken ? SharedProcess::EndsBadly : SharedProcess::EndsWell};
}

}  // namespace gpu_sharding
