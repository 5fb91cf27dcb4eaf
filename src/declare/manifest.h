#pragma once

#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "declare/project_test.h"
#include "job/job.h"

namespace gpu_sharding {

/// Stands for the top of an installed tree, in its manifest.
constexpr std::string_view kTreeToken = "@GPU_SHARDING_TREE@";

/// A directory of the build that declares something, or lies above one that does.
struct Directory {
  std::string binary_dir;
  std::optional<size_t> parent;
  std::string source_dir = {};
  Strings tests = {};             ///< The names that it gives to `add_test`.
  bool has_test_scripts = false;  ///< Its `TEST_INCLUDE_FILES` may discover further tests.
  bool has_testing = true;        ///< Without it, CTest reads neither it nor those below it.
};

/// A recorded call, with what CMake's generate step made of its arguments.
struct Declaration {
  std::shared_ptr<const Call> call;
  size_t directory = 0;
  /// The result of each argument's generator expressions, by the argument's position.
  std::map<size_t, std::string> evaluated;
  /// The file of the executable target that `COMMAND` names.
  std::optional<std::string> target_file;
  std::map<std::string, std::string> variant_files = {};  ///< By target.
  std::optional<Mpiexec> mpiexec = {};  ///< It is set if the call has `MPI` and CMake found it.
  Strings emulator = {};                ///< In a cross build, what runs its target or its variants.
  /// The targets of the variants that a build left out after a change.
  std::set<std::string> stale_variants = {};

  /// Returns an argument, with its generator expressions replaced if CMake has evaluated them.
  const std::string& value_of(size_t argument) const {
    const auto found = evaluated.find(argument);
    return found == evaluated.end() ? call->arguments[argument] : found->second;
  }
};

/// Everything that the CMake module recorded. `detail/record.cmake` describes the format.
struct Manifest {
  std::string source_dir;
  std::string binary_dir;
  bool multi_config = false;
  Strings configurations;
  std::map<std::string, std::string> settings;  ///< By name, without `GPU_SHARDING_`.
  std::vector<Directory> directories;
  std::vector<Declaration> declarations;
  Strings generated_files;        ///< Each has one version for each configuration.
  Strings other_tests;            ///< Names that the project gave to `add_test`.
  Strings directory_labels;       ///< CTest adds these to the tests of a directory.
  bool has_test_scripts = false;  ///< Some directory of the project may discover tests.
  std::string ctest = "ctest";    ///< The program that can read the project's own tests.
  /// The programs and modules that the project builds, once CMake has generated their names.
  std::map<std::string, std::string> targets_by_file;
  /// The project's own tests, once they have been read. An installed tree has the adopted ones.
  std::shared_ptr<const ProjectTests> tests;

  /// Returns the position of the directory whose binary folder is `path`, if there is one.
  std::optional<size_t> find_directory(const std::string& path) const;
  /// Returns the directory's path from the top of the sources, or else from the top of the build.
  /// It is the same on every machine, and `.` for the top.
  std::string place_of(size_t directory) const;

  /// Says whether `directory` is `ancestor` or lies below it.
  bool is_within(size_t directory, size_t ancestor) const;
};

/// Reads a manifest, and throws if it is damaged. In an installed tree's manifest, `top` replaces
/// `kTreeToken`.
Manifest parse_manifest(std::string_view text, const std::string& top);

/// Returns the text of an installed tree's manifest, which has the generated values and `tests`.
std::string manifest_to_text(const Manifest& manifest);

/// Adds the content of one of the manifest's generated files.
void add_generated(Manifest& manifest, std::string_view text);

}  // namespace gpu_sharding
