#include "ctest/journal.h"

#include <set>

#include "base/hash.h"
#include "base/number.h"
#include "ctest/guards.h"
#include "ctest/roster.h"
#include "journal/writer.h"
#include "os/environment.h"
#include "os/files.h"
#include "settings/table.h"

namespace gpu_sharding {
namespace {

std::string digest(std::string_view text) {
  return "#" + short_hash(scramble(hash_text(text)));
}

std::string declarations_digest(const Manifest& manifest) {
  std::string text;
  for (const Declaration& declaration : manifest.declarations)
    text += cat(declaration.call->command, "(", join(declaration.call->arguments, "\n"), ")");
  return digest(replace_all(replace_all(text, manifest.binary_dir, ""), manifest.source_dir, ""));
}

std::string cases_digest(const Plan& plan) {
  std::string text;
  for (const MatrixPlan& part : plan.matrices) {
    text += part.matrix->label;
    for (const Axis& axis : part.matrix->axes) text += join(axis.labels, "");
  }
  return cat(count_of(plan.case_count(), "case"), " ", digest(text));
}

std::string configuration_of(const Manifest& manifest, const Settings& settings) {
  return manifest.multi_config ? lower(settings.configuration) : "";
}

std::map<std::string, std::string> inputs_of(const Plan& plan, const Manifest& manifest) {
  const Settings& settings = plan.settings;
  std::map<std::string, std::string> inputs = {
      {"the declarations", declarations_digest(manifest)},
      {"the cases", cases_digest(plan)},
      {"the devices", plan.machine.description()},
      {"the configuration", configuration_of(manifest, settings)},
      {"the number of shards", cat(settings.sharding.count)},
      {"the release", GPU_SHARDING_VERSION},
      {"CI", settings.in_ci ? "set" : ""}};
  for (const Setting& setting : all_settings()) {
    if (setting.plan_input != nullptr) inputs[setting.variable()] = setting.plan_input(settings);
  }
  return inputs;
}

void stamp_programs(JournalHeader& start, const Manifest& manifest) {
  // A program can have gigabytes. Its first page has the linker's build id.
  constexpr size_t kPage = 4096;
  std::set<std::string> files;
  std::string stamps;
  std::string contents;
  for (const Declaration& declaration : manifest.declarations) {
    const auto& file = declaration.target_file;
    if (!file || !files.insert(*file).second) continue;
    stamps += os::file_stamp(*file);
    contents += digest(cat(os::file_size(*file), os::read_head(*file, kPage)));
  }
  start.build = digest(stamps);
  if (!files.empty()) start.programs = digest(contents);
}

JournalHeader start_now(const Settings& settings) {
  JournalHeader start;
  start.id = os::unique_name();
  start.run = settings.run;
  start.host = os::host_name();
  start.began = os::clock_seconds();
  if (settings.rerun) start.purpose = JournalHeader::Purpose::RerunShards;
  start.shard_count = settings.sharding.count;
  return start;
}

}  // namespace

std::string journal_variable(const CTestRun& run) {
  // One CTest can run several trees.
  return "_GPU_SHARDING_FILE_" + short_hash(hash_text(run.folder));
}

std::string directory_within(const Manifest& manifest, const CTestRun& run) {
  std::string_view directory = run.directory;
  strip_prefix(directory, manifest.binary_dir);
  return cat(".", directory);
}

std::string record_start(const Selection& selection, const Manifest& manifest, const CTestRun& run,
                         bool reruns_cases) {
  const Plan& plan = *selection.plan;
  const Settings& settings = plan.settings;
  const Invocation& invocation = run.invocation;
  JournalHeader start = start_now(settings);
  start.shards = selection.shards;
  start.plan = plan.fingerprint;
  start.selection = short_hash(scramble(
      hash_text(plan.fingerprint + configuration_of(manifest, settings), selection.expected_hash)));
  start.directory = directory_within(manifest, run);
  if (invocation.filters) start.filters = shell_line(invocation.filter_arguments);
  start.other_inputs = inputs_of(plan, manifest);
  stamp_programs(start, manifest);
  start.wrapper = shell_line(settings.wrapper);
  start.repeats = invocation.repeats;
  if (reruns_cases) {
    start.purpose = JournalHeader::Purpose::RerunCases;
    return begin_journal(settings.results, start, {});
  }
  start.alarms = alarms_among(selection.guards, invocation);
  return begin_journal(settings.results, start, roster_of(selection, invocation));
}

void record_failed_start(const Settings& settings, const std::string& message) {
  JournalHeader start = start_now(settings);
  start.shards = settings.sharding.own();
  start.alarms = {message};
  try {
    begin_journal(settings.results, start, {});
  } catch (const Error&) {
    // The first error is the one to show.
  }
}

}  // namespace gpu_sharding
