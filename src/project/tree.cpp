#include "project/tree.h"

#include "base/suggest.h"
#include "declare/command.h"
#include "os/environment.h"
#include "os/files.h"
#include "project/stale_variants.h"

namespace gpu_sharding {

TreeLocation locate_tree(const std::optional<std::string>& test_dir) {
  Strings starts = {os::absolute_path(test_dir.value_or(""))};
  if (!test_dir) starts.push_back(os::own_executable());
  for (const std::string& start : starts) {
    for (std::string top = start; top.size() > 1; top = os::parent_path(top)) {
      const std::string folder = top + "/gpu-sharding";
      if (!os::is_file(folder + "/manifest")) continue;
      Manifest manifest = read_manifest(folder + "/manifest");
      const auto directory =
          manifest.find_directory(manifest.binary_dir + start.substr(top.size()));
      return {folder, std::move(manifest), directory.value_or(0)};
    }
  }
  throw Error(cat(starts[0], " is not in a build tree that uses GpuSharding"),
              "configure the project with cmake, and name its build folder with --test-dir");
}

Manifest read_manifest(const std::string& path) {
  if (!os::is_file(path))
    throw Error(cat(path, " is missing"),
                "the last configure or install did not finish; run it again");
  return parse_manifest(os::read_file(path), os::parent_path(os::parent_path(path)));
}

void read_generated(TreeLocation& tree, const std::string& configuration) {
  const Strings& known = tree.manifest.configurations;
  std::string chosen = known.empty() ? "" : known[0];
  if (tree.manifest.multi_config && !configuration.empty()) {
    if (!has(split(lower(join(known, ";")), ';'), lower(configuration))) {
      throw Error(cat("unknown configuration ", quote(configuration)),
                  suggest(configuration, known, "this build has"));
    }
    chosen = configuration;
  }
  for (const std::string& name : tree.manifest.generated_files) {
    const auto text =
        os::read_file_if_readable(cat(tree.folder, "/generated/", name, "-", lower(chosen)));
    if (!text) throw Error("CMake did not finish generating this build tree", "run cmake again");
    add_generated(tree.manifest, *text);
  }
  // An installed tree generates nothing, and its manifest already says which variants are stale.
  if (!tree.manifest.generated_files.empty()) read_stale_marks(tree.manifest);
}

TreeLocation read_generated_tree(const std::string& folder, const std::string& configuration) {
  TreeLocation tree{folder, read_manifest(folder + "/manifest")};
  read_generated(tree, configuration);
  return tree;
}

std::optional<ProjectSurvey> read_project_tests(TreeLocation& tree,
                                                const std::string& configuration) {
  Manifest& manifest = tree.manifest;
  if (manifest.tests || (manifest.other_tests.empty() && !manifest.has_test_scripts))
    return std::nullopt;
  try {
    ProjectSurvey survey = survey_project(manifest, tree.folder, tree.directory, configuration);
    manifest.tests = std::make_shared<const ProjectTests>(std::exchange(survey.tests, {}));
    return survey;
  } catch (const Error&) {
    // Unless they are adopted, the tests are only counted, and CTest reports the fault itself.
    const auto adopts = [](const Declaration& declaration) {
      return command_of(declaration) == Command::Adopt;
    };
    if (has_any(manifest.declarations, adopts)) throw;
    return std::nullopt;
  }
}

std::optional<std::string> own_tree_folder() {
  std::string folder = os::parent_path(os::parent_path(os::own_executable()));
  if (!os::is_file(folder + "/query") && !os::is_file(folder + "/manifest")) return std::nullopt;
  return folder;
}

Manifest own_manifest() {
  const auto folder = own_tree_folder();
  const auto text = folder ? os::read_file_if_readable(*folder + "/manifest") : std::nullopt;
  return text ? parse_manifest(*text, os::parent_path(folder.value_or(""))) : Manifest();
}

}  // namespace gpu_sharding
