#include "plan/jobs.h"

#include "base/case_values.h"
#include "base/number.h"
#include "base/path.h"
#include "plan/variants.h"

namespace gpu_sharding {
namespace {

/// Other braces in a wrapper are its own, as those of a shell's `${HOME}`.
Strings wrapper_for(const Case& current, const Settings& settings) {
  Strings words = settings.wrapper;
  for (std::string& word : words) {
    if (!contains(word, "{case.")) continue;
    const std::string name = current.name();
    word = replace_all(word, "{case.dir}", kFolderPlaceholder);
    word = replace_all(word, "{case.seed}", cat(seed_of_case(name, settings.seed)));
    word = replace_all(word, "{case.name}", name);
  }
  return words;
}

Process expand_process(const Case& current, const Settings& settings, const Value::Items& locals) {
  const Matrix& matrix = current.matrix();
  const Options& options = current.options();
  Process process;
  if (matrix.adopted) process.command = current.adopted()->command;
  for (const Template& word : matrix.command) {
    const std::string text = current.expand(word, locals);
    for (std::string& item : matrix.expand_lists ? split(text, ';') : Strings{text}) {
      if (!item.empty() || !matrix.expand_lists) process.command.push_back(std::move(item));
    }
  }
  if (options.mpiexec && !process.command.empty()) {
    const Strings& flags = options.mpiexec->postflags;
    process.command.insert(process.command.begin() + 1, flags.begin(), flags.end());
  }
  const Strings wrapper = wrapper_for(current, settings);
  for (const Strings* prefix : {&matrix.emulator, &wrapper})
    process.command.insert(process.command.begin(), prefix->begin(), prefix->end());
  for (const auto& [name, value] : options.environment) {
    if (!current.option_decides("$" + name)) continue;
    process.environment.push_back(cat(name, "=", current.expand(value, locals)));
  }
  return process;
}

void add_processes(Job& job, const Case& current, const Settings& settings) {
  const Matrix& matrix = current.matrix();
  if (matrix.variants) {
    const std::string target = variant_target(current);
    const auto file = matrix.variants->files.find(target);
    job.variant = {target, file == matrix.variants->files.end() ? "" : file->second,
                   matrix.variants->stale.count(target) != 0};
  }
  if (matrix.harness) {
    job.harness = matrix.harness->name;
    job.case_id = matrix.harness->ids[current.row(0)];
  }
  job.ranks = ranks_of(current);
  for (size_t rank = 0; rank < job.ranks.value_or(1); ++rank) {
    job.processes.push_back(expand_process(
        current, settings, launch_values(rank, job.variant ? job.variant->file : "")));
  }
  if (std::equal(job.processes.begin() + 1, job.processes.end(), job.processes.begin()))
    job.processes.resize(1);
  job.mpiexec = current.options().mpiexec;
}

std::string working_directory_of(const Case& current, const Manifest& manifest) {
  const ProjectTest* test = current.adopted();
  const auto& option = current.options().working_directory;
  if (test != nullptr && (!option || !current.option_decides("WORKING_DIRECTORY"))) {
    const std::string own = test->property("WORKING_DIRECTORY").value_or("");
    return own.empty() ? test->folder : own;
  }
  std::string typed = option ? current.expand(*option) : "";
  if (starts_with(typed, "/")) return typed;
  return cat(manifest.directories[current.matrix().directory].binary_dir, typed.empty() ? "" : "/",
             typed);
}

/// CTest judges an adopted test itself, unless an option or a rule has a say in the verdict.
void add_adoption(Job& job, const Case& current) {
  const ProjectTest& test = *current.adopted();
  StockRules rules{test.listed("PASS_REGULAR_EXPRESSION"), test.listed("FAIL_REGULAR_EXPRESSION"),
                   test.listed("SKIP_REGULAR_EXPRESSION"), current.options().skip_code,
                   test.is_on("WILL_FAIL")};
  if (!current.option_decides("SKIP_RETURN_CODE") || !rules.skip_code) {
    const int64_t code =
        parse_integer(trim(test.property("SKIP_RETURN_CODE").value_or(""))).value_or(-1);
    rules.skip_code =
        code >= 0 && code <= 255 ? std::optional(static_cast<int>(code)) : std::nullopt;
  }
  const bool has_say = job.pass_match || job.fail_match || job.skip_match ||
                       !job.fail_expressions.empty() || job.expected_exit || job.xfail ||
                       job.ranks || job.mpiexec;
  job.adoption = {std::move(rules), !has_say, test.variables(),
                  test.property("TIMEOUT_SIGNAL_NAME")};
  job.skip_code = kNoSkipCode;
  // Stock CTest lets a set-up skip, but not fail.
  job.sets_up_fixture = job.xfail && !current.listed("FIXTURES_SETUP").empty();
  if (!current.option_decides("TIMEOUT")) job.timeout.reset();
}

}  // namespace

const XfailRule* xfail_rule(const Case& current) {
  for (const XfailRule& rule : current.matrix().xfail) {
    if (current.satisfies(rule.condition)) return &rule;
  }
  return nullptr;
}

Job make_job(const Plan& plan, const Manifest& manifest, const Case& current) {
  constexpr Case::Domain kSeconds = {"a positive number of seconds",
                                     [](const Value& v) { return v.number() > 0; }};
  constexpr Case::Domain kRetries = {
      "a whole number from 0 to 100",
      [](const Value& v) { return v.is_whole() && v.whole() >= 0 && v.whole() <= kMostRetries; }};
  const Options& options = current.options();
  const Settings& settings = plan.settings;
  Job job;
  job.name = current.name();
  job.seed = settings.seed;
  add_processes(job, current, settings);
  job.directory = working_directory_of(current, manifest);
  job.timeout = current.amount(options.timeout, kSeconds);
  if (job.timeout) *job.timeout *= settings.timeout_scale;
  job.retries = settings.retries.value_or(
      static_cast<size_t>(current.amount(options.retries, kRetries).value_or(0)));
  for (size_t at = 0; options.on_timeout && at < options.on_timeout->size(); ++at) {
    job.on_timeout.push_back(current.expand((*options.on_timeout)[at],
                                            {Value::of_string(std::string(kPidPlaceholder))}));
  }
  job.pass_match = options.pass_match;
  job.fail_match = options.whole_fail_match();
  job.skip_match = options.skip_match;
  job.expected_exit = options.expected_exit;
  job.fail_expressions = options.fail_expressions;
  job.skip_code = options.skip_code.value_or(kSkipExitCode);
  job.sets_up_fixture = options.properties.count("FIXTURES_SETUP") != 0;
  if (const XfailRule* rule = xfail_rule(current)) {
    job.xfail = rule->failure;
    job.xfail->reason = rule->reason ? current.expand(*rule->reason) : "expected to fail";
  }
  if (current.adopted() != nullptr) add_adoption(job, current);
  return job;
}

std::optional<size_t> cpus_of(const Case& current) {
  constexpr Case::Domain kCpus = {"a positive whole number",
                                  [](const Value& v) { return v.is_whole() && v.whole() >= 1; }};
  const Options& options = current.options();
  if (!current.option_decides("PROCESSORS")) return std::nullopt;
  if (const auto cpus = current.amount(options.cpus, kCpus)) return static_cast<size_t>(*cpus);
  return options.properties.count("PROCESSORS") == 0 ? ranks_of(current) : std::nullopt;
}

Strings ctest_environment(const Case& current, const VariableReader& inherited) {
  Strings items;
  for (const std::string& assignment : current.listed("ENVIRONMENT")) {
    const size_t equals = assignment.find('=');
    if (equals == std::string::npos) continue;
    items.push_back(cat(assignment.substr(0, equals), "=set:", assignment.substr(equals + 1)));
  }
  Strings changes = modified_environment(items, inherited);
  for (std::string& change : modified_environment(current.listed("ENVIRONMENT_MODIFICATION"),
                                                  after_changes(changes, inherited)))
    changes.push_back(std::move(change));
  return changes;
}

Job standalone_job(const Plan& plan, const Manifest& manifest, const Case& current,
                   const VariableReader& inherited) {
  Job job = make_job(plan, manifest, current);
  const Strings changes = ctest_environment(current, inherited);
  for (Process& process : job.processes)
    process.environment.insert(process.environment.begin(), changes.begin(), changes.end());
  return job;
}

size_t batch_limit(const Plan& plan, const Case& current) {
  const Matrix& matrix = current.matrix();
  const Options& options = current.options();
  if (!matrix.harness && !(matrix.has_batches() && options.batch > 1U)) return 1;
  // An expected failure needs a process's own ending, and ranks each report on their own.
  if (options.ranks || options.expected_exit || xfail_rule(current) != nullptr) return 1;
  // What a set-up leaves running must outlive it.
  if (!matrix.harness && options.serves_fixture()) return 1;
  return plan.settings.batch.value_or(options.batch.value_or(1));
}

size_t worker_arguments_of(const Plan& plan, const Case& current, const Job& job) {
  const Matrix& matrix = current.matrix();
  const auto is_any = [](const Node&) { return true; };
  const auto is_variant = [](const Node& node) { return node.kind == Node::Kind::Local; };
  size_t shared = 1;
  while (shared < matrix.command.size() && !matrix.command[shared].any_field(is_any)) ++shared;
  for (size_t at = shared; matrix.variants && at < matrix.command.size(); ++at) {
    if (matrix.command[at].any_field(is_variant)) shared = at + 1;
  }
  if (!matrix.expand_lists) return matrix.command.size() - shared;
  size_t words = plan.settings.wrapper.size() + matrix.emulator.size();
  for (size_t at = 0; at < shared; ++at) {
    const Value::Items locals = launch_values(0, job.variant ? job.variant->file : "");
    for (const std::string& item : split(current.expand(matrix.command[at], locals), ';'))
      words += item.empty() ? 0U : 1U;
  }
  return job.processes[0].command.size() - std::max<size_t>(words, 1);
}

Strings inputs_of(const Case& current) {
  Strings paths;
  for (const Input& input : current.options().inputs)
    paths.push_back(normal_path(current.expand(input.path), input.base));
  return paths;
}

}  // namespace gpu_sharding
