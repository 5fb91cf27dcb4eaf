#include "project/configure.h"

#include "base/cmake_code.h"
#include "declare/declare.h"
#include "declare/helpers.h"
#include "device/profile.h"
#include "expr/evaluate.h"
#include "os/files.h"
#include "plan/check_jobs.h"
#include "plan/idle_changes.h"
#include "project/devices.h"
#include "project/discovery.h"
#include "project/sample_memory.h"
#include "project/targets.h"
#include "project/tree.h"
#include "report/adoption.h"
#include "report/summary.h"

namespace gpu_sharding {
namespace {

/// Returns the machine, and keeps the probe's answer for the rest of this configure, so that a hung
/// driver is waited for only once.
Machine configured_machine(const std::string& manifest_path, const Manifest& manifest,
                           const Settings& settings) {
  const std::string probed_file = os::parent_path(manifest_path) + "/probed.json";
  const auto probed = settings.device ? std::nullopt : os::read_file_if_readable(probed_file);
  if (probed) return make_machine(profile_from_json(Json::parse(*probed)), settings);
  const Profile profile = gather_profile(settings, manifest, Probing::Fresh);
  if (!settings.device) os::write_file(probed_file, profile_to_json(profile).pretty());
  return make_machine(profile, settings);
}

std::string cache_variable(const std::string& name, const std::string& value, const char* type,
                           const std::string& help) {
  return cmake_call("set", {name, value, "CACHE", type, help});
}

}  // namespace

std::string variables_code(const std::string& manifest_path) {
  const Manifest manifest = read_manifest(manifest_path);
  const Machine machine = configured_machine(manifest_path, manifest, gather_settings(manifest));
  Strings names;
  std::map<Vendor, Strings> archs;
  for (const Device& device : machine.devices) {
    if (machine.basis == Machine::Basis::Found) names.push_back(device.name.value_or(device.arch));
    const std::string arch =
        machine.exact_spelling ? machine.exact_spelling->text() : split(device.arch, ':')[0];
    if (!has(archs[device.vendor], arch)) archs[device.vendor].push_back(arch);
  }
  std::string code;
  for (const Setting& setting : all_settings())
    code += cache_variable(setting.variable(), "", "STRING", setting.help);
  const auto set = [&](const char* name, const std::string& value) {
    code += cache_variable(cat("GPU_SHARDING_", name), value, "INTERNAL", "");
  };
  set("DEVICE_COUNT", cat(names.size()));
  set("DEVICE_NAMES", join(names, ";"));
  set("CUDA_ARCHITECTURES", join(archs[Vendor::Nvidia], ";"));
  set("HIP_ARCHITECTURES", join(archs[Vendor::Amd], ";"));
  return code + cmake_status(machine.description());
}

std::string evaluated_text(const std::string& manifest_path) {
  const Manifest manifest = read_manifest(manifest_path);
  const Expression expression = declare_eval(manifest);
  const Machine machine = configured_machine(manifest_path, manifest, gather_settings(manifest));
  const Matrix without_parameters;
  const auto one_case = every_combination(without_parameters);
  try {
    return evaluate(expression, Case(*one_case, machine).bindings()).text();
  } catch (const UnknownFact&) {
    return "";
  }
}

std::string variants_code(const std::string& manifest_path, size_t directory,
                          const Strings& cuda_archs, const Strings& hip_archs) {
  const Manifest manifest = read_manifest(manifest_path);
  const Settings settings = gather_settings(manifest);
  return variant_targets_code(
      declare_variant_matrices(manifest, settings, discover_files(), directory), settings,
      cuda_archs, hip_archs);
}

Reply check_project(const std::string& manifest_path) {
  const Manifest manifest = read_manifest(manifest_path);
  const Settings settings = gather_planning_settings(manifest);
  const Suite suite = declare_suite(manifest, settings, discover_files());
  Machine machine = while_configuring(configured_machine(manifest_path, manifest, settings));
  machine.warnings = datasheet_warnings(gather_datasheets(settings, manifest));
  const Plan plan =
      make_plan(suite, std::move(machine), settings, memory_in(os::parent_path(manifest_path)));
  check_jobs(plan, manifest);
  refuse_idle_changes(plan);
  std::string code;
  for (const std::string& line : summary_lines(plan)) code += cmake_status(line);
  for (const std::string& line : adoption_summary(suite, manifest)) code += cmake_status(line);
  std::vector<Error> warnings = plan.machine.warnings;
  warnings.insert(warnings.end(), suite.warnings.begin(), suite.warnings.end());
  return {code + level_targets_code(plan), warnings};
}

}  // namespace gpu_sharding
