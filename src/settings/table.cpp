#include "settings/table.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/suggest.h"
#include "settings/labels.h"

namespace gpu_sharding {
namespace {

template <class Choice>
Choice choose(const std::string& text, const Strings& names) {
  const auto found = std::find(names.begin(), names.end(), lower(text));
  if (found == names.end()) throw Error("unknown value", suggest(text, names, "the values are"));
  return static_cast<Choice>(found - names.begin());
}

bool parse_switch(const std::string& text) {
  if (has(Strings{"on", "true", "yes", "y", "1"}, lower(text))) return true;
  if (has(Strings{"off", "false", "no", "n", "0"}, lower(text))) return false;
  throw Error("unknown value", "the values are ON, OFF");
}

int64_t parse_whole(const std::string& text) {
  if (const auto number = parse_integer(text)) return *number;
  throw Error("not an integer", "write a 64-bit integer such as 42");
}

double parse_seconds(const std::string& text) {
  const double seconds = parse_float(text).value_or(0);
  if (seconds <= 0) throw Error("not a time", "write seconds, such as 30");
  return seconds;
}

double parse_duration(const std::string& text) {
  const std::string spelt = lower(text);
  for (const auto& [unit, seconds] : {std::pair("s", 1), {"min", 60}, {"h", 3600}, {"", 1}}) {
    std::string_view number = spelt;
    if (strip_suffix(number, unit) && parse_float(trim(number)) > 0)
      return std::min(parse_float(trim(number)).value_or(0), 1e12) * seconds;
  }
  throw Error("not a positive time", "write one such as 90s, 15min or 2h");
}

Strings parse_paths(const std::string& text) {
  Strings paths = split(text, ';');
  if (has(paths, "")) throw Error("a path is empty", "separate the paths with one ';'");
  return paths;
}

size_t parse_batch(const std::string& text) {
  const int64_t cases = parse_integer(text).value_or(0);
  if (cases < 1) throw Error("not a number of cases", "write 1 or more");
  return static_cast<size_t>(cases);
}

size_t parse_retries(const std::string& text) {
  const int64_t retries = parse_integer(text).value_or(-1);
  if (retries >= 0 && retries <= kMostRetries) return static_cast<size_t>(retries);
  throw Error("not a number of retries", cat("write a whole number from 0 to ", kMostRetries));
}

double parse_factor(const std::string& text) {
  const double factor = parse_float(text).value_or(0);
  if (factor >= 0.001 && factor <= 1000) return factor;
  throw Error("not a factor", "write a number from 0.001 to 1000, such as 10");
}

Strings parse_health_check(const std::string& text) {
  if (lower(text) == "none") return {};
  Strings words = split_words(text);
  // `true` and `false` are programs, but no program is meant by the other words of a switch.
  if (words.empty() || words[0].empty() || has(Strings{"on", "off", "0", "1", "no"}, lower(text)))
    throw Error("not a command", "write a command, or none to turn the checks off");
  return words;
}

void read_leases(Settings& settings, const std::string& text) {
  if (starts_with(text, "/")) {
    settings.lease_file = text;
    return;
  }
  try {
    if (lower(text) == "none" || !parse_switch(text)) settings.lease_file.reset();
  } catch (const Error& error) {
    throw Error(error.message, "write ON, OFF, or the absolute path of a file");
  }
}

Capability parse_capability_setting(const std::string& text) {
  try {
    return require_capability(text);
  } catch (const Error&) {
    throw Error("not a compute capability", "write one such as 80, 89, 90, 90a, 100 or 120f");
  }
}

/// The names are in the order of `LargeCases`.
Strings large_names() {
  return {"exclude", "only", "include"};
}

void read_setting(Settings& settings, const Setting& setting, const SettingTexts& texts) {
  const auto found = texts.find(setting.name);
  if (found == texts.end() || trim(found->second).empty()) return;
  try {
    setting.read(settings, std::string(trim(found->second)));
  } catch (Error& error) {
    error.message = cat(setting.variable(), "=", found->second, ": ", error.message);
    throw;
  }
}

}  // namespace

const std::vector<Setting>& all_settings() {
  using Flag = Setting::Flag;
  using Installed = Setting::Installed;
  using Text = const std::string&;
  static const std::vector<Setting> table = {
      {"LEVELS", "The names of the levels (default L0;L1;L2)",
       [](Settings& s, Text text) {
         s.levels = split(text, ';');
         check_level_names(s.levels);
       },
       nullptr, Installed::Kept, std::nullopt, Setting::Scope::Configure},
      {"LEVEL", "Run only this level's cases",
       [](Settings& s, Text text) { s.level = level_index(s.levels, text); },
       [](const Settings& s) { return s.level ? s.levels[*s.level] : ""; }, Installed::Kept,
       Flag{"--test-level", "LEVEL", "Select only this level's cases"}},
      {"SHARD", "Run one shard, as in 3/8 or auto; all/8 labels them all",
       [](Settings& s, Text text) { s.sharding = parse_sharding(text); }, nullptr,
       Installed::KeptIfAuto,
       Flag{"--shard", "K/N", "Select only this shard; all/N assigns shards and selects all"}},
      {"SEED", "The seed for sampling (default 0)",
       [](Settings& s, Text text) { s.seed = parse_whole(text); },
       [](const Settings& s) { return cat(s.seed); }, Installed::Kept,
       Flag{"--random-seed", "N", "The seed for sampling"}},
      {"ROUND", "Which slice of each pool to run, such as the build number",
       [](Settings& s, Text text) { s.round = parse_whole(text); },
       [](const Settings& s) { return cat(s.round); }, Installed::Kept,
       Flag{"--round", "N", "Which slice of each pool to take"}},
      {"TIMINGS", "A timings file from gpu-sharding merge",
       [](Settings& s, Text text) { s.timings_file = text; },
       [](const Settings& s) { return s.timings ? "#" + short_hash(s.timings->hash()) : ""; },
       Installed::KeptWithFile},
      {"KEEP", "A saved 'list --json', whose picks are picked first",
       [](Settings& s, Text text) { s.keep_file = text; },
       [](const Settings& s) { return s.kept ? "#" + short_hash(s.kept->hash()) : ""; },
       Installed::KeptWithFile,
       Flag{"--keep", "FILE", "Pick first what this saved 'list --json' picked"}},
      {"WHERE", "Run only the cases for which this expression holds",
       [](Settings& s, Text text) { s.where = text; },
       [](const Settings& s) { return s.where.value_or(""); }, Installed::Kept,
       Flag{"--where", "EXPR", "Select only the cases for which this holds"}},
      {"BUDGET", "Cut each shard to this estimated time, such as 15min",
       [](Settings& s, Text text) { s.budget = parse_duration(text); },
       [](const Settings& s) { return s.budget ? format_number(*s.budget) + "s" : ""; },
       Installed::Kept, Flag{"--budget", "TIME", "Cut each shard to this time, such as 15min"}},
      {"REUSE", "Results of earlier runs, whose unchanged passes do not run again",
       [](Settings& s, Text text) { s.reuse = parse_paths(text); }, nullptr, Installed::Dropped,
       Flag{"--reuse", "PATH", "Leave out the unchanged passes of these results"}},
      {"RESULTS", "The folder in which results are recorded",
       [](Settings& s, Text text) { s.results = text; }, nullptr, Installed::Dropped},
      {"RUN", "A name that all shards of one run share",
       [](Settings& s, Text text) { s.run = text; }, nullptr, Installed::Dropped},
      {"RERUN", "ON if this shard's results replace its earlier ones",
       [](Settings& s, Text text) { s.rerun = parse_switch(text); }, nullptr, Installed::Dropped},
      {"RESUME", "ON keeps the passes of this run's and shard's earlier starts",
       [](Settings& s, Text text) { s.resume = parse_switch(text); }, nullptr, Installed::Dropped},
      {"RETRIES", "Further attempts after a failure, whatever a matrix's RETRIES says",
       [](Settings& s, Text text) { s.retries = parse_retries(text); }, nullptr, Installed::Kept},
      {"HEALTH_CHECK", "A command that exits with 0 if its one device is well, or none",
       [](Settings& s, Text text) { s.health_check = parse_health_check(text); }, nullptr,
       Installed::Kept},
      {"LEASES", "OFF lets other runs on this machine use a GPU at the same time", read_leases,
       nullptr, Installed::Kept},
      {"TIMEOUT_SCALE", "A factor on every time limit (default 1)",
       [](Settings& s, Text text) { s.timeout_scale = parse_factor(text); }, nullptr,
       Installed::Kept},
      {"BUILD", "The build's name in its lane (default: the configuration)",
       [](Settings& s, Text text) { s.build = text; }, nullptr, Installed::Kept},
      {"TARGET_CC", "Plan for this compute capability, such as 90",
       [](Settings& s, Text text) { s.target_cc = parse_capability_setting(text).cc; }, nullptr,
       Installed::Dropped,
       Flag{"--target-cc", "CC", "Plan for this compute capability, such as 90"}},
      {"RUNTIME_SM", "Plan for exactly this spelling, such as 90a",
       [](Settings& s, Text text) { s.runtime_sm = parse_capability_setting(text); }, nullptr,
       Installed::Dropped,
       Flag{"--runtime-sm", "SM", "Plan for exactly this spelling, such as 90a"}},
      {"DEVICE", "Plan for these devices instead of probing",
       [](Settings& s, Text text) { s.device = text; }, nullptr, Installed::Dropped,
       Flag{"--device", "DEVICE", "Plan for these devices instead of probing"}},
      {"DATASHEETS", "A JSON file with datasheets of your own",
       [](Settings& s, Text text) { s.datasheets = text; }, nullptr, Installed::KeptWithFile},
      {"WRAPPER", "A command to put before each case",
       [](Settings& s, Text text) { s.wrapper = split_words(text); }, nullptr, Installed::Kept},
      {"DESELECT", "ON leaves out cases that do not run; OFF disables them",
       [](Settings& s, Text text) { s.deselect = parse_switch(text); }, nullptr, Installed::Kept,
       Flag{"--deselect-not-run", "", "Leave out the cases that do not run", "ON"}},
      {"LARGE", "Large cases: exclude (default), only or include",
       [](Settings& s, Text text) { s.large = choose<LargeCases>(text, large_names()); },
       [](const Settings& s) { return cat(large_names()[static_cast<size_t>(s.large)]); },
       Installed::Kept, Flag{"--only-large-case", "", "Select only the large cases", "only"}},
      {"IF_EMPTY", "When nothing can run: fail (default) or skip",
       [](Settings& s, Text text) {
         s.if_empty = choose<IfEmpty>(text, {"fail", "skip"});
       },
       nullptr, Installed::Kept},
      {"BATCH", "The most cases in a process, whatever a matrix's BATCH says",
       [](Settings& s, Text text) { s.batch = parse_batch(text); }, nullptr, Installed::Kept},
      {"LIST_TIMEOUT", "Seconds to wait for a list of cases (default 60)",
       [](Settings& s, Text text) { s.list_timeout = parse_seconds(text); }, nullptr,
       Installed::Kept},
      {"PROBE_TIMEOUT", "Seconds to wait for a driver (default 30)",
       [](Settings& s, Text text) { s.probe_timeout = parse_seconds(text); }, nullptr,
       Installed::Kept},
  };
  return table;
}

const Setting* find_setting(std::string_view name) {
  for (const Setting& setting : all_settings()) {
    if (setting.name == name) return &setting;
  }
  return nullptr;
}

Settings parse_settings(const SettingTexts& texts) {
  Settings settings;
  for (const Setting& setting : all_settings()) read_setting(settings, setting, texts);
  return settings;
}

Settings parse_good_settings(const SettingTexts& texts) {
  Settings settings;
  for (const Setting& setting : all_settings()) {
    try {
      read_setting(settings, setting, texts);
    } catch (const Error&) {
      // The caller needs only the others.
    }
  }
  return settings;
}

void refuse_misspelt_setting(std::string_view name) {
  if (find_setting(name) != nullptr) return;
  const std::string as_flag = "--" + replace_all(lower(name), "_", "-");
  for (const Setting& setting : all_settings()) {
    const bool is_near =
        setting.scope == Setting::Scope::Run && edit_distance(name, setting.name) <= 1;
    if (!is_near && !(setting.flag && setting.flag->name == as_flag)) continue;
    throw Error(cat("unknown setting GPU_SHARDING_", name),
                cat("did you mean ", setting.variable(), "?"));
  }
}

}  // namespace gpu_sharding
