#include "project/installation.h"

#include "base/cmake_code.h"
#include "base/number.h"
#include "declare/declare.h"
#include "declare/signatures.h"
#include "install/tree.h"
#include "os/files.h"
#include "plan/space/listing.h"
#include "project/discovery.h"
#include "project/settings.h"
#include "project/tree.h"

namespace gpu_sharding {
namespace {

/// Returns the files that the call and the settings name. Those settings get absolute paths.
Strings extra_files(Manifest& manifest, size_t call) {
  const Declaration& declaration = manifest.declarations.at(call);
  const Arguments arguments = read_arguments(declaration);
  Strings paths;
  for (const std::string& typed : split(join(arguments.all_evaluated("FILES"), ";"), ';')) {
    if (typed.empty()) continue;
    paths.push_back(
        os::absolute_path(typed, manifest.directories[declaration.directory].source_dir));
    require_installable(paths.back(), manifest, arguments.place("FILES"));
  }
  for (const Setting& setting : all_settings()) {
    std::string& text = manifest.settings[setting.name];
    if (setting.installed != Setting::Installed::KeptWithFile || text.empty()) continue;
    const auto file = find_user_file(text, manifest);
    if (!file) throw Error(cat(setting.variable(), "=", text, ": no such file"));
    paths.push_back(text = *file);
  }
  return paths;
}

/// Every case that could run on some machine counts, whatever this build's settings select.
Settings settings_for_every_case(const Manifest& manifest, const std::string& configuration) {
  Settings settings;
  settings.levels = parse_settings(manifest.settings).levels;
  settings.configuration = configuration;
  settings.large = LargeCases::Include;
  return settings;
}

/// Leaves the manifest with the adopted tests alone, without a cross build's emulator. Returns how
/// many others there were.
size_t keep_adopted_tests(Manifest& manifest, const Settings& settings) {
  const Suite suite = declare_suite(manifest, settings, discover_files());
  std::map<const ProjectTest*, const Call*> adopters;
  for (const Matrix& matrix : suite.matrices) {
    for (const ProjectTest* test : matrix.adopted.value_or(std::vector<const ProjectTest*>()))
      adopters.emplace(test, matrix.place.call.get());
  }
  ProjectTests kept;
  for (const auto& [test, call] : adopters) {
    if (const auto target = test->unbuilt_target())
      throw Error(cat(*target, " is not built, so its tests are not known"), "build it first");
    Strings& command = kept.emplace_back(*test).command;
    for (const Declaration& declaration : manifest.declarations) {
      const Strings& emulator = declaration.emulator;
      if (declaration.call.get() == call && emulator.size() < command.size() &&
          std::equal(emulator.begin(), emulator.end(), command.begin()))
        command.erase(command.begin(),
                      command.begin() + static_cast<std::ptrdiff_t>(emulator.size()));
    }
  }
  manifest.tests = std::make_shared<const ProjectTests>(std::move(kept));
  return suite.plain_tests;
}

TreeContents contents_of(const Manifest& manifest, const Relocation& relocation,
                         const Strings& extras, const Settings& settings) {
  const Suite suite = declare_suite(manifest, settings, discover_files());
  const Plan plan = survey_cases(suite, while_configuring(make_machine({}, {})), settings);
  return gather_contents(plan, manifest, relocation, extras);
}

/// Returns the code that says what the tree lacks.
std::string remarks_code(const TreeContents& contents, size_t plain_tests) {
  Strings needed;
  for (const std::string& path : contents.needed_elsewhere) {
    if (contents.files.count(path) == 0) needed.push_back(path);
  }
  std::string code;
  if (!needed.empty())
    code += cmake_status("the machine that runs the tests needs " + join(needed, ", "));
  if (plain_tests > 0)
    code +=
        cmake_status(count_of(plain_tests, "plain test is", "plain tests are") + " not installed");
  return code;
}

}  // namespace

Reply installation_code(const std::string& folder, size_t call, const std::string& configuration) {
  TreeLocation tree = read_generated_tree(folder, configuration);
  Manifest& manifest = tree.manifest;
  const Settings settings = settings_for_every_case(manifest, configuration);
  const size_t plain_tests = read_project_tests(tree, configuration)
                                 ? keep_adopted_tests(manifest, settings)
                                 : manifest.other_tests.size();
  for (Declaration& declaration : manifest.declarations) declaration.emulator.clear();
  const Strings extras = extra_files(manifest, call);
  Relocation relocation(manifest);
  const TreeContents contents = contents_of(manifest, relocation, extras, settings);

  std::string code;
  for (const std::string& path : contents.folders)
    code += cmake_call("_gpu_sharding_install_folder", {relocation.place_of(path)});
  for (const std::string& path : contents.files) relocation.add_outside(path);
  for (const std::string& path : contents.links)
    code += cmake_call("_gpu_sharding_install_clear", {relocation.place_of(path)});
  // The paths are sorted, so that a link is replaced before anything is written through it.
  std::set<std::string> paths = contents.files;
  paths.insert(contents.links.begin(), contents.links.end());
  for (const std::string& path : paths)
    code += cmake_call("_gpu_sharding_install_file", {path, relocation.place_of(path)});
  const Manifest installed = installed_manifest(manifest, relocation, configuration);
  for (const auto& [place, content] : written_files(installed, folder))
    code += cmake_call("_gpu_sharding_install_text", {content, place});
  return {code + remarks_code(contents, plain_tests), contents.warnings};
}

}  // namespace gpu_sharding
