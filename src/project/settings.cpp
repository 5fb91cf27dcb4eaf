#include "project/settings.h"

#include "os/environment.h"
#include "os/files.h"
#include "settings/schedulers.h"

namespace gpu_sharding {
namespace {

std::string text_of_variable(const std::string& name) {
  return os::variable(name).value_or("");
}

std::string text_in_environment(const Setting& setting) {
  const std::string text = text_of_variable(setting.variable());
  return text == text_of_variable(setting.outer_variable()) ? "" : text;
}

void refuse_misspelt_variables(const Manifest& manifest) {
  for (const std::string& variable : os::variable_names()) {
    std::string_view name = variable;
    if (strip_prefix(name, "GPU_SHARDING_")) refuse_misspelt_setting(name);
  }
  for (const auto& [name, text] : manifest.settings) {
    if (!text.empty()) refuse_misspelt_setting(name);
  }
}

SettingTexts setting_texts(const Manifest& manifest) {
  SettingTexts texts = manifest.settings;
  for (const auto& [setting, text] : settings_in_environment()) texts[setting->name] = text;
  return texts;
}

void add_surroundings(Settings& settings, const Manifest& manifest) {
  settings.in_ci = !text_of_variable("CI").empty() || !text_of_variable("BUILD_NUMBER").empty();
  if (const auto scheduled = scheduled_run(text_of_variable)) {
    settings.run = settings.run.value_or(scheduled->name);
    settings.retry = scheduled->retry;
  }
  settings.results = results_folder(manifest);
}

}  // namespace

std::vector<std::pair<const Setting*, std::string>> settings_in_environment() {
  std::vector<std::pair<const Setting*, std::string>> found;
  for (const Setting& setting : all_settings()) {
    const std::string text = text_in_environment(setting);
    if (setting.scope == Setting::Scope::Run && !text.empty()) found.emplace_back(&setting, text);
  }
  return found;
}

std::string results_folder(const Manifest& manifest) {
  const std::string typed = text_in_environment(*find_setting("RESULTS"));
  if (!typed.empty()) return os::absolute_path(typed, os::variable("PWD").value_or("."));
  const auto cached = manifest.settings.find("RESULTS");
  const bool is_set = cached != manifest.settings.end() && !cached->second.empty();
  return os::absolute_path(is_set ? cached->second : "gpu-sharding/results",
                           manifest.binary_dir + "/");
}

Settings gather_settings(const Manifest& manifest, const Overrides& overrides) {
  refuse_misspelt_variables(manifest);
  SettingTexts texts = setting_texts(manifest);
  for (const auto& [name, text] : overrides.settings) texts[name] = text;
  Settings settings = parse_settings(texts);
  add_surroundings(settings, manifest);
  settings.configuration = overrides.configuration;
  settings.is_configuration_given = !overrides.configuration.empty();
  if (settings.configuration.empty() && !manifest.configurations.empty()) {
    settings.configuration = manifest.configurations[0];
  }
  const auto locate_program = [&](Strings& command) {
    if (!command.empty() && contains(command[0], "/"))
      command[0] = find_user_file(command[0], manifest).value_or(command[0]);
  };
  locate_program(settings.wrapper);
  if (settings.health_check) locate_program(*settings.health_check);
  // A program under a sanitizer is slow to list its cases too.
  settings.list_timeout *= std::max(settings.timeout_scale, 1.0);
  return settings;
}

Settings settings_despite_errors(const Manifest& manifest) {
  Settings settings = parse_good_settings(setting_texts(manifest));
  add_surroundings(settings, manifest);
  try {
    return with_scheduled_shard(settings);
  } catch (const Error&) {
    return settings;
  }
}

Settings with_scheduled_shard(Settings settings) {
  if (!settings.sharding.awaits_scheduler) return settings;
  try {
    settings.sharding = scheduled_shard(text_of_variable);
  } catch (const Error& error) {
    throw Error("GPU_SHARDING_SHARD=auto: " + error.message, error.hint);
  }
  // Bazel fails a sharded test that does not confirm in this way that it has sharded.
  const std::string status_file = text_of_variable("TEST_SHARD_STATUS_FILE");
  if (!status_file.empty()) os::write_file(status_file, "");
  return settings;
}

Settings gather_planning_settings(const Manifest& manifest, const Overrides& overrides) {
  Settings settings = gather_settings(manifest, overrides);
  const auto read = [&](const char* name, const std::optional<std::string>& path,
                        const char* origin, const std::function<void(const std::string&)>& step) {
    try {
      if (path) step(find_user_file(*path, manifest).value_or(*path));
    } catch (const Error& error) {
      throw Error(cat("GPU_SHARDING_", name, "=", path.value_or(""), ": ", error.message),
                  error.hint.empty() ? origin : error.hint);
    }
  };
  read("TIMINGS", settings.timings_file, "'gpu-sharding merge --timings' writes this file",
       [&](const std::string& path) {
         settings.all_timings =
             std::make_shared<TimingsByKind>(timings_from_text(os::read_user_file(path)));
       });
  read("KEEP", settings.keep_file, "'gpu-sharding list --json' prints this file",
       [&](const std::string& path) {
         settings.kept = std::make_shared<KeptPicks>(read_saved_list(path));
       });
  return settings;
}

Json read_saved_list(const std::string& path) {
  // The list of a large build is over the limit for a user's file, and a regular file has an end.
  return Json::parse(os::is_file(path) ? os::read_text_file(path) : os::read_user_file(path));
}

std::optional<std::string> find_user_file(const std::string& path, const Manifest& manifest) {
  return find_user_path(path, manifest, os::is_file);
}

std::optional<std::string> find_user_path(const std::string& path, const Manifest& manifest,
                                          bool (*suits)(const std::string&)) {
  Strings candidates = {path};
  if (!starts_with(path, "/")) {
    candidates = {cat(os::variable("PWD").value_or("."), "/", path), path,
                  cat(manifest.source_dir, "/", path), cat(manifest.binary_dir, "/", path)};
  }
  const auto found = std::find_if(candidates.begin(), candidates.end(), suits);
  return found == candidates.end() ? std::nullopt : std::optional(os::absolute_path(*found));
}

}  // namespace gpu_sharding
