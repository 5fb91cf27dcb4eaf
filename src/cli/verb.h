#pragma once

#include <map>

#include "base/text.h"

namespace gpu_sharding {

/// An argument that a verb takes. Verbs describe theirs as data, so that only one file pays for
/// compiling CLI11.
struct Flag {
  enum class Occurs { AtMostOnce, Once, Repeatedly };

  std::string names;  ///< `--json`, `-C,--build-config`, or without dashes a positional.
  std::string value;  ///< As `--help` shows it: `DIR`, `[NAME]`, `PATH...`; empty for a switch.
  std::string help;
  Occurs occurs = Occurs::AtMostOnce;

  /// Returns the name by which its values are found.
  std::string name() const { return split(names, ',').back(); }
};

/// The flags that were given, by the last of their names. A switch has an empty value.
class FlagValues {
 public:
  void set(const std::string& name, Strings values) { values_[name] = std::move(values); }
  bool has(const std::string& name) const { return values_.count(name) != 0; }
  /// Returns the flag's last value, or empty text if it was not given.
  std::string text(const std::string& name) const {
    return has(name) ? values_.at(name).back() : "";
  }
  std::optional<std::string> find(const std::string& name) const {
    return has(name) ? std::optional(text(name)) : std::nullopt;
  }
  const Strings& all(const std::string& name) const {
    static const Strings none;
    return has(name) ? values_.at(name) : none;
  }

 private:
  std::map<std::string, Strings> values_;
};

struct Verb {
  std::string name;
  std::string summary;  ///< It is empty for a verb that only the CMake module calls.
  std::vector<Flag> flags;
  int (*run)(const FlagValues&);
};

Verb probe_verb();
Verb spec_verb();
Verb list_verb();
Verb explain_verb();
Verb run_case_verb();
Verb narrow_verb();
Verb audit_verb();
Verb submit_verb();
Verb merge_verb();
Verb history_verb();
/// Returns the verbs that only the CMake module and CTest's scripts call.
std::vector<Verb> module_verbs();

// These verbs start for every test, so they read their own arguments and skip the cost of setting
// up CLI11.
int guard_verb(const Strings& arguments);
int rank_verb(const Strings& arguments);
int say_verb(const Strings& arguments);
/// `words` is the whole command line, from the program on.
int launch_verb(const Strings& words);

}  // namespace gpu_sharding
