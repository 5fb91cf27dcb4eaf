#include "ctest/start_journal.h"

#include "base/hash.h"
#include "base/number.h"
#include "ctest/programs.h"
#include "journal/reader.h"
#include "journal/seal.h"
#include "journal/writer.h"
#include "keys/contents.h"
#include "os/environment.h"
#include "os/files.h"
#include "os/inspection.h"
#include "plan/jobs.h"
#include "settings/table.h"

namespace gpu_sharding {
namespace {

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
    for (const Axis& axis : part.matrix->axes) {
      Strings labels = axis.labels;
      if (part.matrix->is_listed_late) std::sort(labels.begin(), labels.end());
      text += join(labels, "");
    }
  }
  return cat(amount_of(plan.case_count(), "case"), " ", digest(text));
}

std::string reused_digest(const Plan& plan) {
  size_t count = 0;
  uint64_t sum = 0;
  for (const MatrixPlan& part : plan.matrices) {
    for (const CasePlan& planned : part.cases) {
      if (!planned.is_reused || planned.is_resumed) continue;
      ++count;
      sum += scramble(planned.name_hash);
    }
  }
  return count == 0 ? "" : cat(count_of(count, "case"), " ", digest(cat(sum)));
}

std::string configuration_of(const Manifest& manifest, const Settings& settings) {
  return manifest.multi_config ? lower(settings.configuration) : "";
}

std::map<std::string, std::string> plan_inputs_of(const Plan& plan, const Manifest& manifest) {
  const Settings& settings = plan.settings;
  std::map<std::string, std::string> inputs = {
      {"the declarations", declarations_digest(manifest)},
      {"the cases", cases_digest(plan)},
      {"the reused cases", reused_digest(plan)},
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

std::string build_name_of(const Manifest& manifest, const Settings& settings, const CTestRun& run) {
  // `-C` may be in any letter case, and means nothing to a build of one configuration.
  std::string name;
  for (const std::string& known : manifest.configurations) {
    if (!manifest.multi_config || lower(known) == lower(run.configuration)) name = known;
  }
  name = settings.build.value_or(name);
  return run.checks_memory ? cat(name, name.empty() ? "" : " ", "memcheck") : name;
}

std::string selection_digest(const Selection& selection, const Manifest& manifest,
                             const Invocation& invocation) {
  // A sum does not depend on the order in which a program has listed the cases.
  uint64_t sum = 0;
  for (const MatrixSelection& matrix : selection.matrices) {
    for (const SelectedCase& selected : matrix.expected)
      sum += scramble(matrix.part->cases[selected.number].name_hash);
  }
  const Plan& plan = *selection.plan;
  return short_hash(scramble(hash_text(
      cat(plan.fingerprint, configuration_of(manifest, plan.settings), invocation.positions),
      sum)));
}

/// Otherwise the first launchers would all read the same gigabytes, within their time limits.
void hash_in_advance(Contents& hashes, const std::string& program, const Job& job,
                     const Strings& inputs) {
  const auto command_for = [&](const std::string& file) {
    return os::Command{{file}, job.processes[0].environment, job.directory};
  };
  try {
    for (const std::string& input : inputs) hashes.of_path(command_for(input), true);
    hashes.of_program(command_for(program));
  } catch (const Doubt&) {
    // Such a case has no key.
  }
}

void stamp_programs(JournalHeader& start, const Selection& selection, const Manifest& manifest,
                    const std::string& folder) {
  std::string stamps;
  std::set<std::string> stamped;
  for (const Declaration& declaration : manifest.declarations) {
    const auto& file = declaration.target_file;
    if (file && stamped.insert(*file).second) stamps += os::file_stamp(*file);
  }
  const auto adopts = [](const MatrixSelection& matrix) {
    return matrix.part->matrix->adopted.has_value();
  };
  if (has_any(selection.matrices, adopts)) {
    for (const auto& [file, target] : manifest.targets_by_file) stamps += os::file_stamp(file);
  }
  start.build = digest(stamps);

  // Programs can have gigabytes, so only those that the run asks for are read.
  const ProgramFinder finder(manifest);
  const ProgramIdentities identities(folder);
  Contents hashes(folder, "");
  std::set<std::string> seen;
  std::string contents;
  for (const MatrixSelection& selected : selection.matrices) {
    const MatrixPlan& part = *selected.part;
    Case current(*part.set, selection.plan->machine);
    for (const SelectedCase& expected : selected.expected) {
      current.seek(expected.number);
      for (const std::string& file : finder.targets_of(current)) {
        if (!seen.insert(file).second) continue;
        const Job job = make_job(*selection.plan, manifest, current);
        for (const auto& [name, identity] :
             identities.of({file}, {{}, job.processes[0].environment, job.directory}))
          contents += identity;
        hash_in_advance(hashes, file, job, inputs_of(current));
      }
      // Only adopted tests have targets of their own.
      if (!part.matrix->adopted) break;
    }
  }
  if (!contents.empty()) start.programs = digest(contents);
}

}  // namespace

JournalHeader identity_of_start(const Settings& settings, const Manifest& manifest,
                                const CTestRun& run) {
  JournalHeader start;
  start.run = settings.run;
  start.host = os::host_name();
  start.tree = digest(manifest.binary_dir);
  start.process = os::identity_of_process(run.process);
  start.began = os::clock_seconds();
  const bool is_by_hand = settings.rerun || settings.resume;
  if (is_by_hand || settings.retry) start.purpose = JournalHeader::Purpose::RerunShards;
  if (!is_by_hand) start.retry = settings.retry;
  start.build_name = build_name_of(manifest, settings, run);
  start.checks_memory = run.checks_memory;
  start.shard_count = settings.sharding.count;
  start.shards = settings.sharding.own();
  start.directory = directory_within(manifest, run);
  if (run.invocation.filtering != Invocation::Filtering::Unknowable)
    start.filters = shell_line(run.invocation.filter_arguments);
  start.is_open = !start.filters;
  start.other_inputs["GPU_SHARDING_LEVEL"] = settings.level ? settings.levels[*settings.level] : "";
  return start;
}

StartJournal::StartJournal(const Settings& settings, const Manifest& manifest, const CTestRun& run)
    : run_(run), folder_(settings.results), header_(identity_of_start(settings, manifest, run)) {
  const std::string refuge = refuge_for(folder_, run.folder);
  header_.id = next_journal_id({folder_, refuge});
  header_.alarms = {"ctest was stopped before it had a plan"};
  // A rerun that does not start leaves the failures as they stand.
  if (run.invocation.reruns_failed) return;
  try {
    begin_journal(folder_, header_, {});
  } catch (const Error& error) {
    folder_ = refuge;
    record_failure(error.message);
    throw;
  }
}

JournalHeader StartJournal::header_for(const Plan& plan, const Manifest& manifest) const {
  JournalHeader start = header_;
  start.device_kinds = plan.machine.kinds();
  start.plan = plan.fingerprint;
  start.other_inputs = plan_inputs_of(plan, manifest);
  start.wrapper = shell_line(plan.settings.wrapper);
  if (run_.invocation.filtering == Invocation::Filtering::Unknowable) start.filters.reset();
  return start;
}

std::string StartJournal::record(const Lineup& lineup, const Manifest& manifest,
                                 const Programs& present) {
  const Selection& selection = lineup.selection;
  const Plan& plan = *selection.plan;
  const Invocation& invocation = run_.invocation;
  JournalHeader start = header_for(plan, manifest);
  std::set<uint32_t> shards(selection.shards.begin(), selection.shards.end());
  for (size_t matrix = 0; matrix < lineup.own.size() && !lineup.reruns_cases; ++matrix) {
    for (const CaseNumber number : lineup.own[matrix])
      shards.insert(plan.matrices[matrix].cases[number].shard);
  }
  start.shards.assign(shards.begin(), shards.end());
  start.selection = selection_digest(selection, manifest, invocation);
  start.is_open = lineup.is_open;
  if (start.is_open) start.filters.reset();
  stamp_programs(start, selection, manifest, run_.folder);
  start.repeats = invocation.repeats;
  start.alarms = lineup.alarms;
  if (lineup.reruns_cases) {
    start.purpose = JournalHeader::Purpose::RerunCases;
    start.present_programs = present;
  }

  if (const auto interrupted = interrupted_journal(start)) {
    discard();
    is_resumed_ = true;
    return *interrupted;
  }
  // CTest would leave out the tests of these numbers, which no journal of this start has.
  os::remove_file(run_.logs() + "/CTestCheckpoint.txt");
  const std::string filtered = "not selected by ctest " + start.filters.value_or("");
  return begin_journal(folder_, start, roster_of(selection, lineup.own, filtered));
}

std::optional<std::string> StartJournal::interrupted_journal(const JournalHeader& start) const {
  if (!run_.invocation.resumes || run_.invocation.reruns_failed ||
      !os::is_file(run_.logs() + "/CTestCheckpoint.txt"))
    return std::nullopt;
  std::optional<JournalFile> latest;
  for (const JournalFile& file : find_journals({folder_}).files) {
    if (file.header.id != start.id && file.header.has_place_of(start)) latest = file;
  }
  const auto essence = [](const JournalHeader& own) {
    return std::tuple(own.version, own.run, own.selection, own.shards, own.inputs(), own.programs,
                      own.build_name, own.wrapper);
  };
  if (!latest || essence(latest->header) != essence(start)) return std::nullopt;
  const Programs programs = JournalReader().read(*latest).programs();
  if (!ProgramIdentities(run_.folder).changes_since(programs).empty()) return std::nullopt;
  return latest->path;
}

void StartJournal::record_failure(const std::string& message) {
  if (run_.invocation.reruns_failed) return;
  header_.alarms = {message};
  try {
    begin_journal(folder_, header_, {});
  } catch (const Error&) {
    // The first error is the one to show.
  }
}

void StartJournal::discard() const {
  os::remove_file(journal_path(folder_, header_.id));
}

}  // namespace gpu_sharding
