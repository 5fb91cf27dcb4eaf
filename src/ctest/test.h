#pragma once

#include <map>

#include "job/outcome.h"

namespace gpu_sharding {

/// A test as CTest will know it.
struct Test {
  std::string name;
  Strings arguments;  ///< The arguments of `gpu-sharding`.
  Strings labels = {};
  bool disabled = false;
  std::map<std::string, std::string> properties = {};
  Strings cases = {};  ///< The names of a batch's cases.
};

using TestSink = std::function<void(const Test&)>;

/// Returns a test that only prints `message` and gives `verdict`.
Test message_test(std::string name, Verdict verdict, std::string message, Strings labels);

/// Returns the CTest script commands that register the test. Any text arrives unchanged.
std::string test_script(const Test& test, const std::string& launcher);

}  // namespace gpu_sharding
