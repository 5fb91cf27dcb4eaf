#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gpu_sharding {

/// One call of a `gpu_sharding_*` command, as the user's CMake code made it.
struct Call {
  std::string command;  ///< The name without its `gpu_sharding_` prefix.
  std::string file;
  std::string shown_file;  ///< It is relative to the top source directory, if it lies there.
  std::vector<std::string> arguments;
  size_t identical_calls_before = 0;  ///< How many identical calls the file made before this one.
};

/// Where something was declared. CMake does not tell a function its caller's line, so the line is
/// looked up from the call when it is shown.
struct Place {
  std::shared_ptr<const Call> call;
  std::string subject;  ///< The arguments that identify it, such as `gemm L0 FILTER`.
};

/// The bytes from `begin` up to `end`.
struct Span {
  size_t begin = 0;
  size_t end = 0;
};

/// Text to show with a caret under part of it.
struct Excerpt {
  std::string text;
  Span span;
};

/// What went wrong, where, and how to fix it. Warnings have the same shape.
struct Error : std::exception {
  explicit Error(std::string what_happened, std::string how_to_fix = {});
  Error(Place where, std::string what_happened, std::string how_to_fix = {});
  const char* what() const noexcept override { return message.c_str(); }

  Place place;
  std::string message;
  std::string hint;
  std::optional<Excerpt> excerpt;
  std::vector<Error> others;  ///< Further errors that were found in the same pass.
};

/// Runs `step`, and gives `place` to any error from it that has none.
template <class Step>
auto at_place(const Place& place, const Step& step) {
  try {
    return step();
  } catch (Error& error) {
    if (!error.place.call) error.place = place;
    throw;
  }
}

/// Gathers the errors of independent steps, so that the user sees them all at once.
class ErrorCollector {
 public:
  template <class Step>
  void attempt(const Step& step) {
    try {
      step();
    } catch (const Error& error) {
      errors_.push_back(error);
    }
  }

  /// Throws the first error that was gathered, with the rest as its `others`.
  void throw_if_any() const;

 private:
  std::vector<Error> errors_;
};

}  // namespace gpu_sharding
