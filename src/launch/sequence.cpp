#include "launch/sequence.h"

#include "launch/case.h"
#include "launch/worker.h"
#include "os/environment.h"
#include "os/port.h"

namespace gpu_sharding {
namespace {

class SequenceRunner {
 public:
  SequenceRunner(std::vector<Job>& jobs, const SequenceListener& listener)
      : jobs_(jobs), listener_(listener) {}

  void run() {
    while (next_ < jobs_.size() && listener_.goes_on()) {
      const Job& job = jobs_[next_];
      if (job.worker_arguments && !why_variant_cannot_run(job)) {
        run_worker();
      } else {
        run_alone();
      }
    }
  }

 private:
  /// Passes on output, under a line that names whose it is. The name is empty between cases.
  void print(std::string_view owner, std::string_view piece) {
    if (jobs_.size() > 1 && std::exchange(owner_, owner) != owner) {
      end_line();
      listener_.print(cat("[", owner.empty() ? "outside any case" : owner, "]\n"));
    }
    listener_.print(piece);
    if (!piece.empty()) is_mid_line_ = piece.back() != '\n';
  }

  void end_line() {
    if (std::exchange(is_mid_line_, false)) listener_.print("\n");
  }

  void report(Outcome outcome) {
    end_line();
    listener_.on_case(next_++, std::move(outcome));
  }

  bool next_shares_worker_with(const Job& job) const {
    return next_ < jobs_.size() && job.shares_worker_with(jobs_[next_]);
  }

  void run_alone() {
    listener_.on_start(next_);
    Job& job = jobs_[next_];
    std::optional<os::PortLease> lease;
    if (job.ranks) job.port = lease.emplace().port();
    OutputExcerpt excerpt;
    const double began = os::monotonic_seconds();
    Outcome outcome = run_case(job, [&](std::string_view piece) {
      print(job.name, piece);
      excerpt.add(piece);
    });
    outcome.seconds = os::monotonic_seconds() - began;
    if (outcome.keeps_output()) outcome.output = excerpt.text();
    report(std::move(outcome));
  }

  /// Relayed output can arrive after its case's answer, and would be held to the next one's
  /// patterns.
  bool would_mix_output(const Worker& worker, const Job& first) const {
    for (size_t at = next_; at < jobs_.size() && first.shares_worker_with(jobs_[at]); ++at) {
      if (needs_output(jobs_[at])) return worker.is_output_relayed();
    }
    return false;
  }

  void run_worker() {
    listener_.on_start(next_);
    const Job& first = jobs_[next_];
    std::optional<Worker> worker(std::in_place, first,
                                 [&](std::string_view piece) { print("", piece); });
    const Worker::Start start = worker->await_greeting();
    const Outcome* failed = std::get_if<Outcome>(&start);
    const bool failed_before = failed_start_ != nullptr && failed_start_->shares_worker_with(first);
    failed_start_ = failed == nullptr ? nullptr : &first;
    if (std::holds_alternative<Worker::Ready>(start)) {
      if (!would_mix_output(*worker, first)) return feed(*worker, first);
      end_line();
      listener_.print(
          "[another process relays the worker's output, so each case is started as by hand]\n");
    }
    worker.reset();
    // One bad start may be chance. After two, trying again for each case would only waste time.
    if (failed != nullptr && !failed_before) return report(*failed);
    const Outcome untried = failure("its worker has twice failed to start, as for " + first.name);
    while (next_shares_worker_with(first) && listener_.goes_on())
      failed == nullptr ? run_alone() : report(untried);
  }

  void feed(Worker& worker, const Job& first) {
    listener_.on_process(SharedProcess::Begins);
    for (std::vector<size_t> cases;;) {
      listener_.on_start(next_);
      const Job& job = jobs_[next_];
      cases.push_back(next_);
      Outcome outcome = worker.run(job, [&](std::string_view piece) { print(job.name, piece); });
      if (outcome.verdict != Verdict::Failed && cases.size() < first.most_in_process &&
          next_ + 1 < jobs_.size() && first.shares_worker_with(jobs_[next_ + 1]) &&
          !listener_.wants_pause()) {
        report(std::move(outcome));
        continue;
      }
      const auto [fault, manner] = worker.finish();
      if (fault && cases.size() > 1) {
        listener_.on_fault(*fault, std::move(cases));
      } else if (fault && outcome.verdict != Verdict::Failed) {
        outcome = {Verdict::Failed, failure(*fault).note, outcome.seconds};
      }
      report(std::move(outcome));
      return listener_.on_process(manner);
    }
  }

  std::vector<Job>& jobs_;
  const SequenceListener& listener_;
  size_t next_ = 0;
  const Job* failed_start_ = nullptr;  ///< The job for which the last worker did not get ready.
  std::string_view owner_;
  bool is_mid_line_ = false;
};

}  // namespace

void run_sequence(std::vector<Job>& jobs, const SequenceListener& listener) {
  SequenceRunner(jobs, listener).run();
}

}  // namespace gpu_sharding
