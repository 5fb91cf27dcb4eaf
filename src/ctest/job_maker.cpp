#include "ctest/job_maker.h"

#include "base/path.h"
#include "ctest/adopted_tests.h"
#include "ctest/device_variables.h"
#include "job/arguments.h"
#include "keys/key_maker.h"
#include "os/drivers.h"
#include "plan/demand.h"
#include "plan/jobs.h"
#include "plan/ties.h"

namespace gpu_sharding {
namespace {

/// Says whether a key has the property in another form, or the result cannot depend on it.
bool is_beside_the_key(const std::string& property) {
  static const Strings names = {"LABELS",
                                "COST",
                                "WORKING_DIRECTORY",
                                "ENVIRONMENT",
                                "ENVIRONMENT_MODIFICATION",
                                "DEF_SOURCE_LINE",
                                "_BACKTRACE_TRIPLES"};
  return has(names, property);
}

}  // namespace

JobMaker::JobMaker(const Plan& plan, const Manifest& manifest, const CTestRun& run)
    : plan_(plan),
      manifest_(manifest),
      run_(run),
      variable_(journal_variable(run)),
      programs_(manifest),
      entangled_(entangled_names(plan, manifest)) {
  const std::pair real(hash_text(plan.is_for_probed_devices() ? "" : os::kernel_device_models()),
                       hash_text(os::kernel_driver_versions()));
  std::pair all = real;
  for (const DeviceGroup& group : plan.machine.groups) {
    const Device& device = group.device;
    const std::string model =
        cat(device.name.value_or(""), " ", device.arch, " ", device.sm_count.value_or(0));
    const std::string driver = device.driver.value_or("");
    devices_.emplace_back(hash_field(model, real.first), hash_field(driver, real.second));
    all = {hash_field(model, all.first), hash_field(driver, all.second)};
  }
  devices_.push_back(all);
}

size_t JobMaker::program_word_of(const Case& current) const {
  return plan_.settings.wrapper.size() + current.matrix().emulator.size();
}

Job JobMaker::job_of(const Case& current, Test& test) {
  Job job = make_job(plan_, manifest_, current);
  if (current.adopted() != nullptr) locate_adopted_test(job, test, program_word_of(current), run_);
  move_device_variables(current, job, test);
  add_reordered_names(plan_, job);
  Recording recording{variable_, plan_.fingerprint};
  recording.programs = programs_.programs_of(current, job, program_word_of(current));
  recording.is_wrapped = !plan_.settings.wrapper.empty();
  if (!has_any(job.processes, [&](const Process& process) {
        return process.command.size() <= program_word_of(current);
      }))
    recording.key.emplace(recipe_of(current, job)).is_partial =
        doubt_about(current, job).has_value();
  job.recording = std::move(recording);
  return job;
}

std::optional<Doubt> JobMaker::why_it_must_run(const Case& current) const {
  if (run_.checks_memory) return Doubt{"it runs under a memory checker"};
  if (current.serves_fixture()) return Doubt{"it sets up or cleans up a fixture"};
  if (is_entangled(current) || !current.listed("DEPENDS").empty())
    return Doubt{"DEPENDS or a shared name ties it to another test"};
  return std::nullopt;
}

std::optional<Doubt> JobMaker::doubt_about(const Case& current, const Job& job) {
  if (auto doubt = why_it_must_run(current)) return doubt;
  if (!current.listed("FIXTURES_REQUIRED").empty())
    return Doubt{"it needs a fixture, which may turn out otherwise this time"};
  // An imported target may be an interpreter, but not if it lists and runs a framework's cases.
  if (job.harness) return std::nullopt;
  for (const Process& process : job.processes) {
    if (process.command.size() <= program_word_of(current)) return Doubt{"it has no program"};
    const std::string& word = process.command[program_word_of(current)];
    if (!current.options().inputs.empty() || (job.variant && word == job.variant->file)) continue;
    const auto [known, is_new] = are_targets_.try_emplace(path_from(job.directory, word));
    if (is_new)
      known->second = manifest_.targets_by_file.count(os::absolute_path(known->first)) != 0;
    if (!known->second)
      return Doubt{cat("its program ", word, " is no target of the project, and it has no INPUTS")};
  }
  return std::nullopt;
}

KeyRecipe JobMaker::recipe_of(const Case& current, const Job& job) const {
  KeyRecipe recipe{options_hash(current, job), 0, 0, program_word_of(current), inputs_of(current)};
  // A host case may load the driver too, and a test with GPUs of its own may use any.
  const auto& groups = plan_.machine.groups;
  const auto is_bound = [&](const DeviceGroup& group) {
    return &group.device == current.bindings().device;
  };
  const auto group = std::find_if(groups.begin(), groups.end(), is_bound);
  const bool has_group = groups.size() > 1 && demand_of(current).gpus > 0;
  std::tie(recipe.device, recipe.driver) =
      has_group ? devices_[static_cast<size_t>(group - groups.begin())] : devices_.back();
  for (const char* property : {"ENVIRONMENT", "ENVIRONMENT_MODIFICATION"}) {
    for (const std::string& item : current.listed(property))
      recipe.variables.push_back(item.substr(0, item.find('=')));
  }
  for (const std::string& file : current.listed("REQUIRED_FILES"))
    recipe.inputs.push_back(os::absolute_path(file, job.directory));
  return recipe;
}

uint64_t JobMaker::options_hash(const Case& current, const Job& job) const {
  const Demand demand = demand_of(current);
  uint64_t hash =
      hash_text(cat(demand.gpus, " ", static_cast<int64_t>(demand.percent.value_or(0)), " ",
                    static_cast<int64_t>(std::min(demand.memory.value_or(0), 1e18)), " ",
                    job.ranks.value_or(0), " ", cpus_of(current).value_or(0), " ", job.seed));
  const auto add = [&](const std::string& text) {
    hash = hash_field(without_places(text, manifest_.binary_dir, manifest_.source_dir), hash);
  };
  const auto add_properties = [&](const auto& properties) {
    for (const auto& [name, value] : properties) {
      if (!is_beside_the_key(name)) add(cat(name, "=", value));
    }
  };
  for (const std::string& word : verdict_arguments(job)) add(word);
  // A worker's main() sees other arguments than it does by hand.
  if (!job.harness && batch_limit(plan_, current) > 1) add("worker");
  add_properties(current.options().properties);
  if (const ProjectTest* test = current.adopted()) add_properties(test->properties);
  return hash;
}

}  // namespace gpu_sharding
