#include "project/installation.h"

#include "base/cmake_code.h"
#include "base/number.h"
#include "declare/declare.h"
#include "declare/signatures.h"
#include "install/tree.h"
#include "os/files.h"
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
    if (!os::is_file(paths.back()) && !os::is_folder(paths.back()))
      throw Error(arguments.place("FILES"), cat(paths.back(), " does not exist"));
    if (is_at_or_below(manifest.binary_dir, paths.back())) {
      throw Error(arguments.place("FILES"), cat(paths.back(), " holds the whole build"),
                  "name the files and folders that the cases read");
    }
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
TreeContents contents_of(const Manifest& manifest, const Relocation& relocation,
                         const Strings& extras, const std::string& configuration) {
  Settings settings;
  settings.levels = parse_settings(manifest.settings).levels;
  settings.configuration = configuration;
  settings.large = LargeCases::Include;
  const Suite suite = declare_suite(manifest, settings, discover_files());
  const Plan plan = make_plan(suite, while_configuring(make_machine({}, {})), settings);
  return gather_contents(plan, manifest, relocation, extras);
}

/// Returns the code that says what the tree lacks.
std::string remarks_code(const TreeContents& contents, const Manifest& manifest) {
  Strings needed;
  for (const std::string& path : contents.needed_elsewhere) {
    if (contents.files.count(path) == 0) needed.push_back(path);
  }
  std::string code;
  if (!needed.empty())
    code += cmake_status("the machine that runs the tests needs " + join(needed, ", "));
  if (!manifest.other_tests.empty())
    code += cmake_status(count_of(manifest.other_tests.size(), "plain test is", "plain tests are") +
                         " not installed");
  return code;
}

}  // namespace

Reply installation_code(const std::string& folder, size_t call, const std::string& configuration) {
  TreeLocation tree{folder, read_manifest(folder + "/manifest")};
  read_generated(tree, configuration);
  Manifest& manifest = tree.manifest;
  for (Declaration& declaration : manifest.declarations) declaration.emulator.clear();
  const Strings extras = extra_files(manifest, call);
  Relocation relocation(manifest);
  const TreeContents contents = contents_of(manifest, relocation, extras, configuration);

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
  return {code + remarks_code(contents, manifest), contents.warnings};
}

}  // namespace gpu_sharding
