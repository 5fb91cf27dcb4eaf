#include "ctest/tests.h"

#include "base/number.h"
#include "ctest/adopted_tests.h"
#include "ctest/batches.h"
#include "ctest/programs.h"
#include "ctest/resources.h"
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
        manifest_(manifest),
        run_(run),
        programs_(manifest),
        batcher_(run),
        adopted_(run),
        devices_(plan_, run.allocates_gpus) {}

  Tests make(const std::vector<Guard>& guards, Filters& filters) {
    for (const Guard& guard : guards) {
      batcher_.add(guard_test(guard));
      taken_names_.insert(guard.name);
    }
    for (size_t matrix = 0; matrix < plan_.matrices.size(); ++matrix) add_matrix(matrix);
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

  void add_matrix(size_t number) {
    const std::vector<SelectedCase>& registered = selection_.matrices[number].registered;
    if (registered.empty()) return;
    const MatrixPlan& part = plan_.matrices[number];
    const Matrix& matrix = *part.matrix;
    const auto source = source_properties(matrix);
    std::vector<size_t> group_sizes;
    if (matrix.harness) {
      group_sizes.resize(matrix.axes[0].rows());
      for (const uint32_t group : matrix.axes[0].groups) ++group_sizes[group];
    }
    Case current(*part.set, plan_.machine);
    for (const SelectedCase& selected : registered) {
      const CasePlan& planned = part.cases[selected.number];
      current.seek(selected.number);
      current.bind(planned.group);
      if (!selected.enabled) {
        if (taken_names_.count(current.test_name()) == 0)
          add_disabled(current, *selected.labels, source);
        continue;
      }
      Test test{"", {}, *selected.labels, false, current.options().properties};
      test.properties.insert(source.begin(), source.end());
      if (const auto cpus = cpus_of(current)) test.properties["PROCESSORS"] = cat(*cpus);
      Job job = recorded_job(current, planned, test);
      const bool has_cost = current.options().cost || plan_.settings.timings;
      if (matrix.adopted) {
        test.members = {{job.name, number, selected.number}};
        if (has_cost && current.option_decides("COST"))
          test.properties["COST"] = format_number(planned.cost);
        adopted_.add(current, std::move(job), std::move(test));
        continue;
      }
      Batcher::Entry entry{{job.name}, number, selected.number};
      if (job.case_id)
        entry.member = {job.name, *job.case_id, group_sizes[matrix.axes[0].groups[current.row(0)]]};
      if (has_cost) entry.cost = planned.cost;
      entry.passes_filters = selected.passes_filters;
      batcher_.add(std::move(job), std::move(test), std::move(entry), batch_limit(plan_, current));
    }
    batcher_.end_matrix();
  }

  void add_disabled(const Case& current, const Strings& labels,
                    const std::map<std::string, std::string>& source) {
    if (current.adopted() != nullptr) return adopted_.add_disabled(current, labels);
    Test test = disabled_test(current, labels);
    test.properties = source;
    batcher_.add(std::move(test));
  }

  Job recorded_job(const Case& current, const CasePlan& planned, Test& test) {
    const Matrix& matrix = current.matrix();
    Job job = make_job(plan_, manifest_, current);
    Recording recording{variable_, plan_.fingerprint};
    const size_t program_word = plan_.settings.wrapper.size() + matrix.emulator.size();
    if (matrix.adopted) adopted_.locate(job, test, program_word);
    recording.programs = programs_.programs_of(current, job, program_word);
    if (planned.on_gpu) devices_.request(current, planned.group, planned.cost, job, test);
    if (job.devices) recording.device = plan_.machine.groups[planned.group].device.name;
    job.recording = std::move(recording);
    return job;
  }

  const Selection& selection_;
  const Plan& plan_;
  const Manifest& manifest_;
  const CTestRun& run_;
  const std::string variable_ = journal_variable(run_);
  const ProgramFinder programs_;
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

}  // namespace gpu_sharding
