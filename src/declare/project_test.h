#pragma once

#include <optional>
#include <utility>

#include "base/text.h"

namespace gpu_sharding {

/// A test that the project itself gives to CTest, from `add_test` or from a script that discovers
/// tests.
struct ProjectTest {
  std::string name;
  Strings command;
  std::string folder;  ///< Where CTest reads it, which is its usual working directory.
  /// Its directory in the manifest. A test outside the build, or of another tree that uses
  /// GpuSharding, has none, and cannot be adopted.
  std::optional<size_t> directory = {};
  /// Each property in the order in which it is set. CTest adds up the values of a list. Those
  /// of a later test with the same name are set for this one too, and so end this list.
  std::vector<std::pair<std::string, std::string>> properties = {};
  Strings targets = {};    ///< The files of the build's targets that it names.
  std::string place = {};  ///< The value of the parameter `directory`.
  bool is_discovered = false;

  /// Returns the last value of a property.
  std::optional<std::string> property(std::string_view key) const;
  /// Returns all the items of a property that is a list.
  Strings listed(std::string_view key) const;
  bool is_on(std::string_view key) const;

  /// Returns the names of the variables that CTest changes for it.
  Strings variables() const;
  /// Says whether it chooses its own devices, or takes part in the project's own resource scheme.
  bool has_own_resources() const;
  /// If it only stands for the undiscovered tests of a program that is not built, returns that
  /// target.
  std::optional<std::string> unbuilt_target() const;
};

/// They are in CTest's order.
using ProjectTests = std::vector<ProjectTest>;

}  // namespace gpu_sharding
