#include "cli/planning_flags.h"

namespace gpu_sharding {

std::vector<Flag> planning_flags(const Strings& except) {
  std::vector<Flag> flags = {
      {"--test-dir", "DIR", "The build tree, or a directory in it; by default the current one"},
      {"-C,--build-config", "CONFIG", "The configuration, with a multi-config generator"},
      {"--json", "", "Print JSON"}};
  for (const Setting& setting : all_settings()) {
    if (const auto& flag = setting.flag)
      flags.push_back({flag->name, flag->value_name, flag->help});
  }
  const auto is_unwanted = [&](const Flag& flag) { return has(except, flag.names); };
  erase_where(flags, is_unwanted);
  return flags;
}

Overrides overrides_from(const FlagValues& values, const Strings& except) {
  Overrides overrides{{}, values.text("--build-config")};
  for (const Setting& setting : all_settings()) {
    const auto& flag = setting.flag;
    if (!flag || !values.has(flag->name) || has(except, flag->name)) continue;
    overrides.settings[setting.name] =
        flag->value_name.empty() ? flag->switched_value : values.text(flag->name);
  }
  return overrides;
}

PlannedTree planned_tree(const FlagValues& values, const std::function<void(Plan&)>& list_more) {
  return {locate_tree(values.find("--test-dir")), overrides_from(values), list_more};
}

}  // namespace gpu_sharding
