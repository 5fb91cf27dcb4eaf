#pragma once

#include "declare/declare.h"
#include "plan/plan.h"
#include "settings/table.h"

namespace gpu_sharding {

/// Each call is a command and its arguments, separated by `|`.
inline Manifest manifest_of(const Strings& calls, const std::string& folder = "/build") {
  Manifest manifest;
  manifest.binary_dir = folder;
  manifest.directories.push_back({folder, std::nullopt});
  for (const std::string& call : calls) {
    const Strings words = split(call, '|');
    const Call recorded{words[0], folder + "/file", "file", {words.begin() + 1, words.end()}};
    manifest.declarations.push_back({std::make_shared<Call>(recorded), 0, {}, {}});
  }
  return manifest;
}

/// A plan, with all that it refers to. It is for one device of capability 90, unless `TARGET_CC`
/// says otherwise. An empty `TARGET_CC` gives a machine without devices.
struct Planned {
  Planned(Manifest declared, SettingTexts texts, const Discovery& discovery = {},
          const Memory& memory = {})
      : manifest(std::move(declared)) {
    texts.emplace("TARGET_CC", "90");
    const Settings settings = parse_settings(texts);
    suite = declare_suite(manifest, settings, discovery);
    plan = make_plan(suite, make_machine({}, settings), settings, memory);
  }
  Planned(const Planned&) = delete;
  Planned& operator=(const Planned&) = delete;

  Manifest manifest;
  Suite suite;
  Plan plan;
};

}  // namespace gpu_sharding
