#include "install/tree.h"

#include "os/files.h"
#include "settings/table.h"

namespace gpu_sharding {
namespace {

void relocate(Declaration& declaration, const Manifest& manifest, const Relocation& relocation) {
  Call call = *declaration.call;
  if (const auto table = table_argument(declaration))
    call.arguments[*table] = table_path(manifest, declaration, *table);
  call.file = cat(kTreeToken, relocation.place_of(call.file));
  for (std::string& argument : call.arguments) argument = relocation.relocated(argument);
  declaration.call = std::make_shared<const Call>(std::move(call));
  for (auto& [argument, text] : declaration.evaluated) text = relocation.relocated(text);
  for (auto& [target, file] : declaration.variant_files) file = relocation.relocated(file);
  if (auto& file = declaration.target_file) file = relocation.relocated(*file);
  if (auto& mpiexec = declaration.mpiexec)
    mpiexec->program = relocation.relocated(mpiexec->program);
}

ProjectTests relocated_tests(ProjectTests tests, const Relocation& relocation) {
  for (ProjectTest& test : tests) {
    for (Strings* words : {&test.command, &test.targets}) {
      for (std::string& word : *words) word = relocation.relocated(word);
    }
    test.folder = relocation.relocated(test.folder);
    for (auto& [key, value] : test.properties)
      value = key == "_BACKTRACE_TRIPLES" ? "" : relocation.relocated(value);
  }
  return tests;
}

SettingTexts installed_settings(const SettingTexts& configured, const Relocation& relocation) {
  SettingTexts kept;
  for (const auto& [name, text] : configured) {
    const Setting* setting = find_setting(name);
    if (setting == nullptr || text.empty() || setting->installed == Setting::Installed::Dropped)
      continue;
    if (setting->installed != Setting::Installed::KeptIfAuto || lower(text) == "auto")
      kept[name] = relocation.relocated(text);
  }
  return kept;
}

}  // namespace

Manifest installed_manifest(Manifest manifest, const Relocation& relocation,
                            const std::string& configuration) {
  for (Declaration& declaration : manifest.declarations)
    relocate(declaration, manifest, relocation);
  for (Directory& directory : manifest.directories) {
    if (!relocation.is_in_build(directory.binary_dir)) {
      throw Error(cat("the tests of ", directory.binary_dir, " are outside the build folder"),
                  "give add_subdirectory() a relative binary directory");
    }
    directory.binary_dir = relocation.relocated(directory.binary_dir);
    directory.source_dir = cat(kTreeToken, relocation.place_of(directory.source_dir));
  }
  if (manifest.tests)
    manifest.tests =
        std::make_shared<const ProjectTests>(relocated_tests(*manifest.tests, relocation));
  for (const auto& [file, target] : std::exchange(manifest.targets_by_file, {}))
    manifest.targets_by_file.emplace(relocation.relocated(file), target);
  manifest.settings = installed_settings(manifest.settings, relocation);
  manifest.source_dir = relocation.relocated(manifest.source_dir);
  manifest.binary_dir = kTreeToken;
  if (manifest.multi_config) manifest.configurations = {configuration};
  manifest.multi_config = false;
  return manifest;
}

std::map<std::string, std::string> written_files(const Manifest& installed,
                                                 const std::string& build_folder) {
  std::map<std::string, std::string> files = {
      {"/gpu-sharding/manifest", manifest_to_text(installed)},
      {"/gpu-sharding/ctest/closing.cmake", os::read_file(build_folder + "/ctest/closing.cmake")}};
  for (size_t number = 0; number < installed.directories.size(); ++number) {
    const std::string hook = cat("/ctest/", number, ".cmake");
    files["/gpu-sharding" + hook] = os::read_file(build_folder + hook);
    const std::string place = installed.directories[number].binary_dir.substr(kTreeToken.size());
    std::string to_top;
    for (const char c : place) to_top += c == '/' ? "/.." : "";
    files[place + "/CTestTestfile.cmake"] =
        cat("# No variable tells this file where it is, but CTest has entered its folder.\n"
            "file(READ_SYMLINK /proc/self/cwd _here)\n",
            "include(\"${_here}", to_top, "/gpu-sharding", hook, "\")\n");
    files[place + "/CTestCustom.cmake"] = cat("include(\"${CMAKE_CURRENT_LIST_DIR}", to_top,
                                              "/gpu-sharding/ctest/closing.cmake\")\n");
  }
  return files;
}

}  // namespace gpu_sharding
