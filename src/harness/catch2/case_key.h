#pragma once

#include "job/job.h"

namespace gpu_sharding {

/// All that it takes to ask a Catch2 program for a case, and to find the case in its report. The
/// launcher knows a case only by its id, so the id is this, as JSON.
struct Catch2Key {
  int version = 0;   ///< Catch2's major version.
  std::string name;  ///< It is as `catch2_name` returns it.
  /// Version 3 allows one name with different tags. These are as in its report, such as `[a][b]`.
  std::optional<std::string> tags = {};
  /// It is as `catch2_place` returns it, and is there only if the name and tags are not unique.
  std::optional<std::string> place = {};
  /// This part of a test spec leaves out other cases that the name alone would select.
  std::string narrowing = {};

  CaseId id() const;
  /// Throws if `id` did not make the text.
  static Catch2Key of(const CaseId& id);
};

/// Returns a name as Catch2's reports have it. They drop white space at its ends, and have escapes
/// such as `\x1B` for control characters and for bytes that are not UTF-8.
std::string catch2_name(std::string_view text);

/// Undoes the escapes of `catch2_name`. A name may also have had them as plain text.
std::string without_catch2_escapes(std::string_view name);

/// Returns text such as `gemm.cpp:12`. It has no folder, because those differ between machines.
std::string catch2_place(std::string_view file, std::string_view line);

}  // namespace gpu_sharding
