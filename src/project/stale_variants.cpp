#include "project/stale_variants.h"

#include "base/hash.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

std::string stale_mark(const std::string& variant_file) {
  return variant_file + ".stale";
}

bool is_code_file(const std::string& path) {
  static const Strings endings = split(
      "c cc cpp cxx c++ cu hip cl ptx s asm f f90 cuf ixx cppm h hh hpp hxx h++ cuh inc inl ipp "
      "tpp tcc txx def",
      ' ');
  return has(endings, lower(std::string_view(path).substr(path.rfind('.') + 1)));
}

/// Hidden folders, other build trees, and what CMake and this module write for themselves, are
/// passed over.
bool may_hold_code(const std::string& folder) {
  const std::string name = folder.substr(folder.rfind('/') + 1);
  return !starts_with(name, ".") && name != "CMakeFiles" && name != "gpu-sharding" &&
         !os::is_file(folder + "/CMakeCache.txt");
}

Strings lines_of_file(const std::string& path) {
  return split(os::read_file_if_readable(path).value_or(""), '\n');
}

/// Returns the source and build trees, and the variants' include directories. One that holds the
/// whole project is left out, because it may be as large as a home folder.
std::set<std::string> folders_with_code(const TreeLocation& tree) {
  const Manifest& manifest = tree.manifest;
  std::set<std::string> folders = {manifest.source_dir, manifest.binary_dir};
  for (const Directory& directory : manifest.directories) {
    if (!starts_with(directory.source_dir, manifest.source_dir + "/"))
      folders.insert(directory.source_dir);
  }
  std::set<std::string> includes;
  for (const std::string& list : os::files_below(tree.folder + "/generated/includes")) {
    for (std::string& path : split(os::read_file(list), ';')) includes.insert(std::move(path));
  }
  for (const std::string& path : includes) {
    if (!starts_with(path, "/")) continue;
    const std::string folder = os::absolute_path(path);
    if (folder != "/" && !starts_with(manifest.source_dir, folder + "/")) folders.insert(folder);
  }
  return folders;
}

/// Returns text that changes with each configure, and with any code that a variant may use. Only
/// the build system knows which headers and libraries it does use, so all of them count.
std::string stamp_of_inputs(const TreeLocation& tree) {
  std::set<std::string> files = {tree.folder + "/manifest"};
  for (std::string& source : lines_of_file(tree.folder + "/variants/sources"))
    files.insert(std::move(source));
  for (const std::string& top : folders_with_code(tree)) {
    for (std::string& path : os::files_below(top, may_hold_code)) {
      if (is_code_file(path)) files.insert(std::move(path));
    }
  }
  uint64_t hash = 0;
  for (const std::string& path : files) hash = hash_text(path + os::file_stamp(path), hash);
  return cat(hash / 2);
}

/// What the last recorded build saw. Its file has a line for the inputs, and two for each variant.
struct BuildRecord {
  std::string inputs;
  std::map<std::string, std::string> fresh_variants;  ///< The stamp of each, by its file.

  static BuildRecord read(const std::string& path) {
    const Strings lines = lines_of_file(path);
    BuildRecord record{lines.empty() ? "" : lines[0], {}};
    for (size_t at = 1; at + 1 < lines.size(); at += 2)
      record.fresh_variants[lines[at]] = lines[at + 1];
    return record;
  }

  void write(const std::string& path) const {
    std::string text = inputs;
    for (const auto& [file, stamp] : fresh_variants) text += cat("\n", file, "\n", stamp);
    os::write_file(path, text);
  }

  /// Says whether a fresh variant has been linked again, which shows a change that the stamp of the
  /// inputs misses, such as to a prebuilt library.
  bool has_relinked_variant() const {
    return has_any(fresh_variants, [](const auto& variant) {
      return os::is_file(variant.first) && os::file_stamp(variant.first) != variant.second;
    });
  }
};

}  // namespace

void record_build(const std::string& folder, const std::string& built,
                  const std::string& configuration) {
  const TreeLocation tree = read_generated_tree(folder, configuration);
  const Strings listed = split(os::read_file(cat(folder, "/variants/", built)), ';');
  const std::set<std::string> up_to_date(listed.begin(), listed.end());
  const std::string record_file = cat(folder, "/variants/built-", lower(configuration));
  const BuildRecord before = BuildRecord::read(record_file);
  BuildRecord now{stamp_of_inputs(tree), {}};
  const bool has_changed = now.inputs != before.inputs || before.has_relinked_variant();

  for (const Declaration& declaration : tree.manifest.declarations) {
    for (const auto& [target, file] : declaration.variant_files) {
      if (up_to_date.count(target) != 0) {
        os::remove_file(stale_mark(file));
      } else if (has_changed && os::is_file(file) && !os::is_file(stale_mark(file))) {
        os::write_file(stale_mark(file), "");
        // The change may not concern this variant. Building it must still link it, to remove the
        // mark.
        os::make_file_old(file);
      }
      if (os::is_file(file) && !os::is_file(stale_mark(file)))
        now.fresh_variants[file] = os::file_stamp(file);
    }
  }
  now.write(record_file);
}

void read_stale_marks(Manifest& manifest) {
  for (Declaration& declaration : manifest.declarations) {
    for (const auto& [target, file] : declaration.variant_files) {
      if (os::is_file(stale_mark(file))) declaration.stale_variants.insert(target);
    }
  }
}

}  // namespace gpu_sharding
