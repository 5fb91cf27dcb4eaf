#include "ctest/own_scheme.h"

#include "base/json.h"
#include "base/number.h"
#include "base/regex.h"
#include "ctest/presets.h"
#include "ctest/resources.h"
#include "os/environment.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

/// Says whether the machine's spec could serve these items of `RESOURCE_GROUPS`, such as
/// `2,gpus:50`.
bool fits_machine(const Strings& items, const Machine& machine) {
  std::map<std::string, std::vector<int64_t>> free_slots;
  for (size_t group = 0; group < machine.groups.size(); ++group)
    free_slots[resource_type(group)].resize(machine.groups[group].ids.size(), kSlots);
  for (const std::string& item : items) {
    Strings needs = split(item, ',');
    const auto count = parse_integer(needs[0]);
    if (count) needs.erase(needs.begin());
    for (const std::string& need : needs) {
      const int64_t slots =
          std::max<int64_t>(parse_integer(need.substr(need.find(':') + 1)).value_or(1), 1);
      std::vector<int64_t>& devices = free_slots[need.substr(0, need.find(':'))];
      for (int64_t left = count.value_or(1); left > 0; --left) {
        const auto device = std::max_element(devices.begin(), devices.end());
        if (device == devices.end() || (*device -= slots) < 0) return false;
      }
    }
  }
  return true;
}

/// Looks for a device of our type with at least 100 slots. Older CTests read specs that are
/// no strict JSON, as with comments, so this goes by the text.
bool has_our_form(const std::string& path) {
  return Regex(R"("gpus"\s*:\s*\[[^]]*"slots"\s*:\s*[0-9]{3})")
      .search(replace_all(os::read_user_file(path), "\n", " "));
}

/// A spec that the project's own tests use may have our form by chance. It then counts its slots in
/// another unit, such as megabytes, or names the devices otherwise than by their positions.
std::optional<std::string> why_meaning_differs(const std::string& path, const Machine& machine) {
  try {
    const Json spec = Json::parse(os::read_user_file(path));
    for (const Json& device : spec.at("local").array().at(0).at("gpus").array()) {
      if (device.at("slots").integer() != kSlots ||
          !has(machine.groups[0].ids, device.at("id").string()))
        return cat("does not number the visible GPUs from 0 and give each ", kSlots, " slots");
    }
    return std::nullopt;
  } catch (const std::exception& error) {
    return cat("cannot be read as strict JSON with whole slots (", error.what(), ")");
  }
}

}  // namespace

bool may_name_a_spec(const Manifest& manifest, const CTestRun& run) {
  Strings files;
  if (run.invocation.preset) files = preset_files(manifest.source_dir);
  for (const std::string& argument :
       run.invocation.is_script ? run.invocation.filter_arguments : Strings())
    files.push_back(os::absolute_path(argument.substr(0, argument.find(',')),
                                      os::variable("PWD").value_or(".")));
  return has_any(files, [](const std::string& file) {
    const std::string text = os::is_file(file) ? os::read_file_if_readable(file).value_or("") : "";
    return contains(text, "resourceSpecFile") || contains(text, "RESOURCE_SPEC_FILE");
  });
}

std::optional<std::string> named_spec(const CTestRun& run, const std::string& configured_spec) {
  const std::string typed = run.invocation.resource_spec.value_or(configured_spec);
  if (typed.empty()) return std::nullopt;
  const std::string path = os::absolute_path(typed, run.start_directory);
  return os::is_file(path) ? path : os::absolute_path(typed, os::variable("PWD").value_or("."));
}

std::optional<std::string> why_spec_is_taken(const Suite& suite, const Machine& machine,
                                             const Manifest& manifest, const CTestRun& run,
                                             const std::string& configured_spec) {
  static const ProjectTests none;
  const ProjectTests& tests = manifest.tests ? *manifest.tests : none;
  for (const ProjectTest& test : tests) {
    if (!test.listed("GENERATED_RESOURCE_SPEC_FILE").empty())
      return cat(test.name, " generates the resource spec");
  }
  if (const auto named = named_spec(run, configured_spec)) {
    const std::string typed = run.invocation.resource_spec.value_or(configured_spec);
    const std::string& path = *named;
    if (!os::is_file(path)) return std::nullopt;
    if (!has_our_form(path))
      return cat(typed, " has no ", resource_type(0), " with ", kSlots, " slots");
    const auto uses_spec = [](const ProjectTest& test) {
      return !test.listed("RESOURCE_GROUPS").empty();
    };
    if (!suite.adopts() || !has_any(tests, uses_spec)) return std::nullopt;
    const auto reason = why_meaning_differs(path, machine);
    return reason ? std::optional(cat(typed, " ", *reason)) : std::nullopt;
  }
  if (!suite.adopts() && may_name_a_spec(manifest, run)) return std::nullopt;
  for (const ProjectTest& test : tests) {
    const Strings groups = test.listed("RESOURCE_GROUPS");
    if (!fits_machine(groups, machine))
      return cat(test.name, " asks for the resources ", join(groups, ";"));
  }
  return std::nullopt;
}

}  // namespace gpu_sharding
