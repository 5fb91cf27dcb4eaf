#include "ctest/presets.h"

#include <map>
#include <set>

#include "base/json.h"
#include "base/unicode.h"
#include "ctest/question.h"
#include "os/environment.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

/// Returns the two files in which CMake looks for presets, the user's first. They need not exist.
Strings top_preset_files(const std::string& directory) {
  return {directory + "/CMakeUserPresets.json", directory + "/CMakePresets.json"};
}

/// The test presets of a project. CTest has accepted them, so nothing inherits from itself.
class Presets {
 public:
  explicit Presets(std::string directory) : directory_(std::move(directory)) {
    for (const std::string& file : top_preset_files(directory_)) read(file);
  }

  Strings files() const { return {files_.begin(), files_.end()}; }

  /// Returns the value that the members on `path` lead to in the preset, or else in the first of
  /// its ancestors that has it.
  const Json* find(const std::string& name, const Strings& path) const {
    const auto preset = presets_.find(name);
    if (preset == presets_.end()) return nullptr;
    const Json* value = &preset->second;
    for (const std::string& key : path) value = value == nullptr ? nullptr : value->find(key);
    const Json* parents = preset->second.find("inherits");
    if (parents == nullptr) return value;
    for (const std::string& parent :
         parents->is_array() ? parents->strings() : Strings{parents->string()}) {
      if (value == nullptr) value = find(parent, path);
    }
    return value;
  }

 private:
  void read(const std::string& file) {
    if (!os::is_file(file) || !files_.insert(os::real_path(file)).second) return;
    const Json json = Json::parse(repaired_utf8(os::read_file(file)), Json::RepeatedKeys::Keep,
                                  Json::Comments::Skip);
    if (const Json* presets = json.find("testPresets")) {
      for (const Json& preset : presets->array())
        presets_.emplace(preset.at("name").string(), preset);
    }
    const Json* included = json.find("include");
    for (std::string path : included == nullptr ? Strings() : included->strings()) {
      for (const std::string& name : os::variable_names())
        path = replace_all(path, cat("$penv{", name, "}"), os::variable(name).value_or(""));
      path = replace_all(replace_all(path, "${sourceDir}", directory_), "${fileDir}", ".");
      read(os::absolute_path(path, os::parent_path(file)));
    }
  }

  std::string directory_;
  std::set<std::string> files_;
  std::map<std::string, Json> presets_;
};

}  // namespace

Strings preset_files(const std::string& directory) {
  try {
    return Presets(directory).files();
  } catch (const Error&) {
    return top_preset_files(directory);
  }
}

void read_preset_files(Invocation& invocation, const std::string& directory) {
  try {
    const Presets presets(directory);
    const auto find = [&](const Strings& path) {
      return presets.find(invocation.preset.value(), path);
    };
    const Json* timeout = find({"execution", "timeout"});
    if (timeout != nullptr && !invocation.timeout) invocation.timeout = timeout->number();
    if (find({"overwriteConfigurationFile"}) != nullptr) invocation.has_unknown_timeout = true;
    const Json* repeat = find({"execution", "repeat", "mode"});
    if (repeat != nullptr && repeat->string() == "until-fail") invocation.seeks_failure = true;
    const Json* unites = find({"filter", "include", "useUnion"});
    if (unites != nullptr && unites->boolean()) invocation.unites_filters = true;
  } catch (const Error& error) {
    throw Unanswered("a file of the presets cannot be read: " + error.message);
  }
}

}  // namespace gpu_sharding
