#pragma once

#include "base/text.h"

namespace gpu_sharding {

/// What CTest's own command line says about this run. No variable of a test script tells it.
struct Invocation {
  /// What may decide which tests CTest selects. Only CTest itself is trusted to say which it does.
  enum class Filtering {
    None,
    ByLabels,
    ByAnything,  ///< There is a pattern for names, a preset, or an argument that we do not know.
    Unknowable,  ///< A second CTest would not select the same, as under a dashboard script.
  };
  /// What CTest is to do if it selects no test.
  enum class NoTests { Default, Error, Ignore };

  std::string program;
  Filtering filtering = Filtering::Unknowable;
  /// The arguments that may select tests, as they were typed.
  Strings filter_arguments;
  /// These are the same arguments, in the form in which a second CTest reads them alike.
  Strings repeatable_arguments;
  /// The pattern of `-R`, if every selected test must match it.
  std::optional<std::string> name_pattern;
  std::string positions;  ///< The value of `-I`.
  /// Whether a test's place among the others may decide, as under `-I`, a preset or an argument
  /// that we do not know.
  bool may_go_by_position = true;

  std::optional<std::string> resource_spec;
  NoTests no_tests = NoTests::Default;
  bool is_script = false;
  std::optional<std::string> preset;
  bool names_test_dir = false;
  bool only_lists = false;
  bool lists_as_json = false;
  bool reruns_failed = false;
  bool resumes = false;
  bool repeats = false;
  bool seeks_failure = false;  ///< It repeats tests until they fail.
  bool has_stop_time = false;
  bool unites_filters = false;    ///< A test may be selected by its name or else by its position.
  std::optional<double> timeout;  ///< It is the time limit of tests that have none.
  /// Something else may decide that limit, such as a dashboard script or `--overwrite`.
  bool has_unknown_timeout = false;

  /// Says whether the filters may ask for a batch by its own name, as far as the command line
  /// tells.
  bool may_name_batch() const {
    return has_any(filter_arguments, [](const std::string& word) {
      return contains(word, "_more") || contains(word, "--tests-from-file");
    });
  }
};

/// Reads CTest's command line, which is empty where the system does not tell it.
Invocation read_invocation(const Strings& command_line);

/// An argument that changes nothing. It stands where an option that we do not know may take the
/// next argument as its value.
constexpr const char* kIdleArgument = "--no-label-summary";

}  // namespace gpu_sharding
