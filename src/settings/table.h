#pragma once

#include <map>

#include "settings/settings.h"

// The one table of settings. The CMake cache, the environment, the tool's flags, the journal and
// installing all read it, so a new setting needs a row there and a member of `Settings`.
namespace gpu_sharding {

/// Settings as users typed them, by name without `GPU_SHARDING_`.
using SettingTexts = std::map<std::string, std::string>;

struct Setting {
  /// Whether the environment may override the value that the project was configured with.
  enum class Scope { Run, Configure };

  /// What an installed tree gets of the value that the project was configured with.
  enum class Installed {
    Kept,
    KeptWithFile,  ///< The value names a file, which is installed too.
    KeptIfAuto,    ///< Any other value describes the machine that built the tree.
    Dropped,
  };

  /// The flag of the planning verbs that overrides the setting.
  struct Flag {
    std::string name;
    std::string value_name;  ///< As `--help` shows it. It is empty for a switch.
    std::string help;
    std::string switched_value = {};  ///< The value that a switch gives the setting.
  };

  std::string name;
  std::string help;
  /// Sets the member of `Settings` from text that is not empty, or throws.
  void (*read)(Settings& settings, const std::string& text);
  /// Gives the value as the journal records it, so that `merge` can say why two plans differ. It is
  /// null unless the setting changes the plan other than through the devices, the declarations or
  /// the number of shards, which the journal records anyway.
  std::string (*plan_input)(const Settings& settings);
  Installed installed;
  std::optional<Flag> flag = {};
  Scope scope = Scope::Run;

  std::string variable() const { return "GPU_SHARDING_" + name; }
  /// Within a case, this variable has the value that is only inherited from the case's own run.
  std::string outer_variable() const { return "_GPU_SHARDING_OUTER_" + name; }
};

/// The settings are read in this order, because `LEVEL` needs `LEVELS`.
const std::vector<Setting>& all_settings();

/// Returns null if no setting has this name.
const Setting* find_setting(std::string_view name);

/// Reads the settings. Empty text means the default. Throws for a bad value, and names good ones.
Settings parse_settings(const SettingTexts& texts);

/// Does the same, but leaves each setting that has a bad value at its default.
Settings parse_good_settings(const SettingTexts& texts);

/// Throws if `name` is no setting, but is one letter off one or is named after a flag. Such a
/// variable would otherwise change nothing, in silence.
void refuse_misspelt_setting(std::string_view name);

}  // namespace gpu_sharding
