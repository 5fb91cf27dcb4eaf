#include "ctest/tests.h"

#include "base/number.h"
#include "ctest/adopted_tests.h"
#include "ctest/batches.h"
#include "ctest/job_maker.h"
#include "ctest/resources.h"
#include "job/attempt.h"
#include "plan/jobs.h"

namespace gpu_sharding {
namespace {

Test guard_test(const Guard& guard) {
  Test test = message_test(guard.name, guard.verdict, guard.message, guard.labels);
  if (guard.fixture) test.properties["FIXTURES_SETUP"] = *guard.fixture;
  return test;
}

/// Returns a disabled test that fails if someone enables it all the same.
Test disabled_test(const Case& current, const Strings& labels) {
  Test test = message_test(current.name(), Verdict::Failed, "not selected", labels);
  test.disabled = true;
  return test;
}

class TestMaker {
 public:
  TestMaker(const Selection& selection, const Manifest& manifest, const CTestRun& run)
      : selection_(selection),
        plan_(*selection.plan),
        run_(run),
        may_share_(may_share_tests(plan_.settings, run.invocation)),
        cases_(may_share_ ? selection.count_cases_to_run(run.invocation.may_name_batch()) : 0),
        jobs_(plan_, manifest, run),
        batcher_(plan_, run, cases_),
        adopted_(run),
        devices_(plan_, run.allocates_gpus) {}

  Tests make(const std::vector<Guard>& guards, Filters& filters) {
    for (const Guard& guard : guards) {
      batcher_.add(guard_test(guard));
      taken_names_.insert(guard.name);
    }
    for (uint32_t matrix = 0; matrix < plan_.matrices.size(); ++matrix) add_matrix(matrix);
    Tests tests = batcher_.finish(filters);
    for (Test& test : adopted_.finish()) tests.push_back(std::move(test));
    return tests;
  }

 private:
  /// Returns the property from which an IDE learns where a test was declared.
  std::map<std::string, std::string> source_properties(const Matrix& matrix) const {
    if (!run_.line_of || matrix.adopted) return {};
    const Call& call = *matrix.place.call;
    return {{"_BACKTRACE_TRIPLES",
             cat(call.file, ";", run_.line_of(call).value_or(1), ";gpu_sharding_", call.command)}};
  }

  void add_matrix(uint32_t number) {
    const std::vector<SelectedCase>& registered = selection_.matrices[number].registered;
    if (registered.empty()) return;
    const MatrixPlan& part = plan_.matrices[number];
    const Matrix& matrix = *part.matrix;
    const auto source = source_properties(matrix);
    Case current(*part.set, plan_.machine);
    for (const SelectedCase& selected : registered) {
      const CasePlan& planned = part.cases[selected.number];
      current.seek(selected.number);
      current.bind(planned.group);
      if (!selected.enabled) {
        if (taken_names_.count(current.test_name()) == 0)
          add_disabled(current, *selected.labels, source);
      } else if (planned.is_reused) {
        batcher_.add(
            reused_test(current.test_name(), 1, *selected.labels, matrix.adopted.has_value()));
      } else {
        Test test{"", {}, *selected.labels, false, current.options().properties};
        test.properties.insert(source.begin(), source.end());
        add_case(number, current, selected, std::move(test));
      }
    }
  }

  void add_case(uint32_t matrix, const Case& current, const SelectedCase& selected, Test test) {
    const CasePlan& planned = plan_.matrices[matrix].cases[selected.number];
    if (const auto cpus = cpus_of(current)) test.properties["PROCESSORS"] = cat(*cpus);
    Job job = jobs_.job_of(current, test);
    if (planned.on_gpu) devices_.request(current, planned.group, planned.cost, job, test);
    if (job.devices) job.recording.value().device = plan_.machine.groups[planned.group].device.name;
    const bool has_cost = current.options().cost || plan_.settings.timings;
    if (current.adopted() != nullptr) {
      test.members = {{matrix, selected.number}};
      if (has_cost && current.option_decides("COST"))
        test.properties["COST"] = format_number(planned.cost);
      return adopted_.add(current, std::move(job), std::move(test));
    }
    const bool stays_alone = planned.serves_fixture || jobs_.is_entangled(current) ||
                             test.properties.count("TIMEOUT_AFTER_MATCH") != 0;
    const bool may_share = job.harness ? !names_case_folder(job) : may_share_ && !stays_alone;
    const size_t most = may_share ? batch_limit(plan_, current) : 1;
    if (run_.invocation.only_lists && cases_ > kMostTests && !stays_alone &&
        !(job.harness && most > 1)) {
      Test listed{job.name, launcher_arguments(job), std::move(test.labels)};
      listed.is_only_listed = true;
      return batcher_.add(std::move(listed));
    }
    if (most > 1 && !job.harness) {
      job.worker_arguments = worker_arguments_of(plan_, current, job);
      job.most_in_process = most;
    }
    batcher_.add(matrix, std::move(job), std::move(test),
                 {selected.number, selected.passes_filters, has_cost}, most, stays_alone);
  }

  void add_disabled(const Case& current, const Strings& labels,
                    const std::map<std::string, std::string>& source) {
    if (current.adopted() != nullptr) return adopted_.add_disabled(current, labels);
    Test test = disabled_test(current, labels);
    test.properties = source;
    batcher_.add(std::move(test));
  }

  const Selection& selection_;
  const Plan& plan_;
  const CTestRun& run_;
  const bool may_share_;
  const size_t cases_;
  JobMaker jobs_;
  Batcher batcher_;
  AdoptedTests adopted_;
  DeviceRequester devices_;
  std::set<std::string> taken_names_;
};

}  // namespace

Tests make_tests(const Selection& selection, const std::vector<Guard>& guards,
                 const Manifest& manifest, const CTestRun& run, Filters& filters) {
  return TestMaker(selection, manifest, run).make(guards, filters);
}

StandIns stand_ins_for(const Tests& tests) {
  StandIns stand_ins;
  for (const Test& test : tests)
    stand_ins.push_back({test.name, &test.labels, test.adopted.has_value()});
  return stand_ins;
}

Test reused_test(std::string name, size_t cases, Strings labels, bool is_adopted) {
  Test test =
      message_test(std::move(name), Verdict::Passed,
                   cat("Reused: ", count_of(cases, "case"), " passed before with the same key."),
                   std::move(labels));
  if (is_adopted) test.adopted.emplace();
  return test;
}

bool may_share_tests(const Settings& settings, const Invocation& invocation) {
  return invocation.filtering != Invocation::Filtering::Unknowable || settings.batch > 1U;
}

}  // namespace gpu_sharding
