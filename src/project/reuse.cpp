#include "project/reuse.h"

#include <cmath>

#include "base/number.h"
#include "journal/writer.h"
#include "keys/exit_reports.h"
#include "os/environment.h"
#include "plan/demand.h"
#include "plan/jobs.h"
#include "project/settings.h"
#include "results/runs.h"

namespace gpu_sharding {
namespace {

/// Returns the journals that `REUSE` names. A folder may have none, so that a first run works.
FoundJournals journals_to_reuse(const Strings& typed, const Manifest& manifest) {
  Strings paths;
  for (const std::string& path : typed) {
    const auto found = find_user_path(path, manifest, [](const std::string& own) {
      return os::is_folder(own) || os::is_file(own);
    });
    if (!found || !os::is_readable(*found)) {
      throw Error(cat(path, found ? " cannot be read" : " does not exist"),
                  "name the results of earlier runs, with ';' between them; if there are none yet, "
                  "make an empty folder");
    }
    paths.push_back(*found);
  }
  FoundJournals found = find_any_journals(paths);
  if (!found.unreadable.empty()) throw Error("damaged results: " + found.unreadable[0].message);
  return found;
}

/// Returns the ids of the starts of this very run. If one shard reused what an earlier one has just
/// passed, the two would split different cases.
std::set<std::string> starts_of_own_run(const Settings& settings,
                                        const std::vector<JournalFile>& files,
                                        const std::optional<std::string>& start) {
  std::set<std::string> ids;
  if (settings.sharding.count == 1) return ids;
  for (const JournalFile& file : files) {
    if (settings.run && file.header.run == settings.run) ids.insert(file.header.id);
  }
  const auto is_own = [&](const JournalFile& file) { return file.header.id == start; };
  if (settings.run || !has_any(files, is_own)) return ids;
  const auto head_of = [](const JournalFile& file) {
    return Journal{file.path, std::make_shared<JournalHeader>(file.header)};
  };
  const std::string folder = std::find_if(files.begin(), files.end(), is_own)->folder;
  FoundJournals beside;
  std::copy_if(files.begin(), files.end(), std::back_inserter(beside.files),
               [&](const JournalFile& file) { return file.folder == folder; });
  for (const Journal& journal : choose_run(std::move(beside), {}, std::nullopt, head_of).journals)
    ids.insert(journal.header->id);
  return ids;
}

EarlierResults read_earlier_results(const Settings& settings, const Manifest& manifest,
                                    const std::optional<std::string>& start) {
  try {
    const std::vector<JournalFile> files = journals_to_reuse(settings.reuse, manifest).files;
    const std::set<std::string> own = starts_of_own_run(settings, files, start);
    EarlierResults earlier;
    for (const JournalFile& file : files) {
      if (own.count(file.header.id) != 0) continue;
      const Journal journal = JournalReader(JournalReader::Keys::Keep).read(file);
      if (!journal.damage.empty()) throw Error("damaged results: " + journal.damage[0]);
      earlier.add(journal);
    }
    earlier.finish();
    return earlier;
  } catch (const Error& error) {
    throw Error("GPU_SHARDING_REUSE: " + error.message,
                error.hint.empty() ? "name results that ctest wrote, unchanged; if one file is "
                                     "damaged, the others work without it"
                                   : error.hint);
  }
}

}  // namespace

Reuser::Reuser(const Plan& plan, const Manifest& manifest, const CTestRun& run,
               const std::optional<std::string>& start)
    : plan_(plan),
      seeks_failure_(run.invocation.seeks_failure),
      jobs_(plan, manifest, run),
      keys_(run.folder, manifest.source_dir, ""),
      identities_(run.folder),
      earlier_(read_earlier_results(plan.settings, manifest, start)) {}

std::shared_ptr<const Circumstances> Reuser::circumstances_of(const Case& current,
                                                              const CasePlan& planned,
                                                              const Job& job) {
  const Recording& recording = job.recording.value();
  const Demand demand = demand_of(current);
  const size_t gpus = demand.has_own_gpus ? 1 : demand.gpus;
  const Strings& environment = job.processes[0].environment;
  Strings kind = recording.programs;
  kind.push_back(cat(gpus, " ", planned.group, " ", demand.gpus, loader_choices(environment)));
  auto& circumstances = circumstances_[kind];
  if (!circumstances) {
    circumstances = std::make_shared<Circumstances>(Circumstances{
        "",
        demand.gpus > 0 ? plan_.machine.groups[planned.group].device.name : std::nullopt,
        {},
        gpus,
        identities_.of(recording.programs, {{}, environment, job.directory})});
  }
  return circumstances;
}

std::variant<Reuser::Pass, Doubt> Reuser::weigh(const Case& current, const CasePlan& planned) {
  if (seeks_failure_) return Doubt{"CTest is to repeat it until it fails"};
  Test unused;
  const Job job = jobs_.job_of(current, unused);
  if (const auto& recipe = job.recording.value().key; !recipe || recipe->is_partial)
    return jobs_.doubt_about(current, job).value();
  const Strings changes = ctest_environment(current, os::variable);
  const auto made = keys_.key_of(job, member_of(job), after_changes(changes, os::variable));
  if (const auto* doubt = std::get_if<Doubt>(&made)) return *doubt;
  const Key& key = std::get<Key>(made);
  if (auto objection = earlier_.objection_to(planned.name_hash, key))
    return Doubt{std::move(*objection)};
  return Pass{key, circumstances_of(current, planned, job)};
}

std::optional<Reuser::Pass> Reuser::weigh_resumed(const Case& current, const CasePlan& planned,
                                                  const ResumablePasses::Pass& earlier) {
  Test unused;
  Job job = jobs_.job_of(current, unused);
  if (earlier.unconfirmed_process != 0) {
    if (!job.harness) job.worker_arguments = worker_arguments_of(plan_, current, job);
    const auto [known, is_new] =
        report_at_exit_.try_emplace({&current.matrix(), job.recording.value().programs});
    if (is_new) known->second = may_report_at_exit(job);
    if (known->second) return std::nullopt;
  }
  Pass pass{earlier.key, circumstances_of(current, planned, job), earlier.unconfirmed_process};
  const Strings changes = ctest_environment(current, os::variable);
  const auto key = keys_.best_key_of(job, member_of(job), after_changes(changes, os::variable));
  const bool is_same = key && key->whole == earlier.key.whole &&
                       pass.circumstances->programs == earlier.circumstances->programs;
  return is_same ? std::optional(pass) : std::nullopt;
}

/// A clean-up may judge what the cases have left, and a set-up may make what they read.
bool Reuser::has_fixture_gone_wrong(const ResumablePasses& earlier) {
  bool has_gone_wrong = false;
  for (const MatrixPlan& part : plan_.matrices) {
    for_each_case(
        plan_, part,
        [&](const CasePlan& planned) {
          return planned.serves_fixture && !planned.barred && earlier.has_tried(planned.name_hash);
        },
        [&](const Case& current, const CasePlan& planned) {
          const auto* pass = earlier.find(planned.name_hash);
          has_gone_wrong =
              has_gone_wrong || pass == nullptr || !weigh_resumed(current, planned, *pass);
        });
  }
  return has_gone_wrong;
}

size_t Reuser::mark_resumed(Plan& plan, const CaseNumbers& cases, const ResumablePasses& earlier) {
  size_t count = 0;
  passes_.resize(cases.size());
  const bool distrusts_fixtures = has_fixture_gone_wrong(earlier);
  for (size_t matrix = 0; matrix < cases.size(); ++matrix) {
    MatrixPlan& part = plan.matrices[matrix];
    Case current(*part.set, plan.machine);
    for (const CaseNumber number : cases[matrix]) {
      CasePlan& planned = part.cases[number];
      const auto* found = plan.skip_of(planned) ? nullptr : earlier.find(planned.name_hash);
      if (found == nullptr) continue;
      current.seek(number);
      current.bind(planned.group);
      if (seeks_failure_ || jobs_.why_it_must_run(current) ||
          (distrusts_fixtures && !current.listed("FIXTURES_REQUIRED").empty()))
        continue;
      auto pass = weigh_resumed(current, planned, *found);
      if (!pass) continue;
      planned.is_reused = planned.is_resumed = true;
      passes_[matrix].emplace_back(number, std::move(*pass));
      ++count;
    }
    sort_by(passes_[matrix], [](const auto& a, const auto& b) { return a.first < b.first; });
  }
  return count;
}

void Reuser::mark(Plan& plan, const CaseNumbers& cases) {
  constexpr size_t kMostReasons = 1000;  // A reason can name a file of just one case.
  passes_.assign(cases.size(), {});
  for (size_t matrix = 0; matrix < cases.size(); ++matrix) {
    MatrixPlan& part = plan.matrices[matrix];
    Case current(*part.set, plan.machine);
    for (const CaseNumber number : cases[matrix]) {
      CasePlan& planned = part.cases[number];
      current.seek(number);
      current.bind(planned.group);
      auto weighed = weigh(current, planned);
      planned.is_reused = std::holds_alternative<Pass>(weighed);
      if (planned.is_reused) {
        passes_[matrix].emplace_back(number, std::get<Pass>(std::move(weighed)));
      } else if (const std::string& reason = std::get<Doubt>(weighed).reason;
                 doubts_.size() < kMostReasons || doubts_.count(reason) != 0) {
        auto& [count, first] = doubts_[reason];
        if (count++ == 0) first = current.name();
      }
    }
  }
}

std::optional<std::string> Reuser::commonest_doubt() const {
  const auto most = std::max_element(
      doubts_.begin(), doubts_.end(),
      [](const auto& a, const auto& b) { return a.second.first < b.second.first; });
  if (most == doubts_.end()) return std::nullopt;
  const auto& [count, first] = most->second;
  return cat("not reusing ", first, count > 1 ? cat(" and ", with_commas(count - 1), " more") : "",
             ", because ", most->first);
}

std::string Reuser::explain(const Case& current, const CasePlan& planned) {
  const auto weighed = weigh(current, planned);
  const auto* doubt = std::get_if<Doubt>(&weighed);
  return doubt == nullptr ? "yes, because it has passed with the same key"
                          : "no, because " + doubt->reason;
}

void Reuser::record(const Selection& selection, const std::string& journal) {
  constexpr size_t kRecordsAtOnce = 4096;
  const double now = std::round(os::clock_seconds() * 1e4) / 1e4;
  for (auto& [kind, circumstances] : circumstances_) circumstances->plan = plan_.fingerprint;
  std::vector<Record> records;
  for (size_t matrix = 0; matrix < passes_.size(); ++matrix) {
    const MatrixSelection& selected = selection.matrices[matrix];
    Case current(*selected.part->set, plan_.machine);
    auto pass = passes_[matrix].begin();
    for (const SelectedCase& reused : selected.reused) {
      while (pass->first != reused.number) ++pass;
      current.seek(reused.number);
      records.emplace_back(Attempt{current.name(),
                                   {Verdict::Passed},
                                   now,
                                   pass->second.circumstances,
                                   {},
                                   pass->second.key,
                                   Attempt::Stage::Ended,
                                   true});
      std::get<Attempt>(records.back()).process = pass->second.unconfirmed_process;
      if (records.size() == kRecordsAtOnce) append_records(journal, std::exchange(records, {}));
    }
  }
  append_records(journal, records);
}

}  // namespace gpu_sharding
