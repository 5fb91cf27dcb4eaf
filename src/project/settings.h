#pragma once

#include "declare/manifest.h"
#include "settings/table.h"

namespace gpu_sharding {

/// What a command line says about the settings.
struct Overrides {
  SettingTexts settings = {};
  std::string configuration = {};  ///< It is empty for the build's first configuration.
};

/// Returns the settings that this process's environment has, in the table's order.
std::vector<std::pair<const Setting*, std::string>> settings_in_environment();

/// Returns the absolute path that `RESULTS` stands for.
std::string results_folder(const Manifest& manifest);

/// Returns the manifest's settings, overridden by the environment and then by the command line.
Settings gather_settings(const Manifest& manifest, const Overrides& overrides = {});

/// Does the same, and reads the files of `TIMINGS` and `KEEP`.
Settings gather_planning_settings(const Manifest& manifest, const Overrides& overrides = {});

/// Reads what `list --json` printed.
Json read_saved_list(const std::string& path);

/// Returns as much of the settings as can be read, to record a start that may fail.
Settings settings_despite_errors(const Manifest& manifest);

/// Puts the scheduler's shard in place of `auto`. Throws if there is no scheduler.
Settings with_scheduled_shard(Settings settings);

/// Finds the file that a setting names. CTest has left the directory in which the user typed the
/// path, so it is tried from the shell's `PWD` first, and last from the source and build folders.
std::optional<std::string> find_user_file(const std::string& path, const Manifest& manifest);

/// Does the same for the first path that `suits`.
std::optional<std::string> find_user_path(const std::string& path, const Manifest& manifest,
                                          bool (*suits)(const std::string&));

}  // namespace gpu_sharding
