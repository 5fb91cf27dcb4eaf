#pragma once

#include "base/text.h"

// Code for CMake and CTest to evaluate. Any text arrives there unchanged.
namespace gpu_sharding {

/// Returns `text` as one quoted argument of a CMake command.
std::string cmake_argument(std::string_view text);

/// Returns each word as a quoted argument, with a space before it.
template <class Words>
std::string cmake_arguments(const Words& words) {
  std::string code;
  for (const std::string& word : words) code += " " + cmake_argument(word);
  return code;
}

/// Returns a line that calls `command` with exactly these arguments.
std::string cmake_call(std::string_view command, const Strings& arguments);

/// Splits a list as CMake does: `\;` is a semicolon, so is one between brackets, and empty items
/// go.
Strings cmake_list_items(std::string_view list);

/// Says whether CTest takes a property with this value to be true.
bool cmake_is_on(std::string_view value);

/// Returns a line that shows `text` as one of our status messages.
std::string cmake_status(const std::string& text);

}  // namespace gpu_sharding
