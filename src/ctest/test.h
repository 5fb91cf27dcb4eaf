#pragma once

#include <map>

#include "job/job.h"
#include "job/outcome.h"

namespace gpu_sharding {

/// A test as CTest will know it.
struct Test {
  /// One of the cases that a test runs.
  struct Member {
    uint32_t matrix;  ///< A position in the plan.
    uint32_t number;
  };

  std::string name;
  Strings arguments;  ///< The arguments of `gpu-sharding`.
  Strings labels = {};
  bool disabled = false;
  std::map<std::string, std::string> properties = {};
  std::vector<Member> members = {};  ///< A guard and a disabled test have none.
  /// An adopted test has these properties of its own, which are set before the others. It has its
  /// own directory's labels too, and not those of the directory that registers it.
  std::optional<std::vector<std::pair<std::string, std::string>>> adopted = {};
  Strings command = {};  ///< If it is set, it takes the place of `gpu-sharding` and its arguments.

  std::string adopted_case = {};  ///< Adopted tests can share a name, but their cases cannot.
  /// It is one of very many that CTest only lists, so it gets its labels and no other property.
  bool is_only_listed = false;

  /// Says whether CTest may run it for other tests, whatever the filters.
  bool serves_fixture() const;

  /// Adds an item to the end of a property that is a list.
  void add_to_list(const std::string& property, std::string_view item);
};
using Tests = std::vector<Test>;

/// Returns the arguments with which `gpu-sharding` runs the job.
Strings launcher_arguments(const Job& job);

/// Returns a test that only prints `message` and gives `verdict`.
Test message_test(std::string name, Verdict verdict, std::string message, Strings labels);

/// Returns the CTest script commands that register the test. Any text arrives unchanged.
std::string test_script(const Test& test, const std::string& launcher);

}  // namespace gpu_sharding
