#include "journal/identity.h"

#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "os/big_files.h"
#include "os/files.h"
#include "os/loader.h"

namespace gpu_sharding {
namespace {

/// In a program's name, this comes before each variable with which a case chooses its libraries.
constexpr std::string_view kLoaderVariable = " with LD_";

}  // namespace

bool is_system_file(std::string_view path) {
  const auto folders = {"/bin/",      "/sbin/",    "/lib/",       "/lib64/",         "/usr/bin/",
                        "/usr/sbin/", "/usr/lib/", "/usr/lib64/", "/usr/local/cuda", "/opt/rocm"};
  return has_any(folders, [&](const char* folder) { return starts_with(path, folder); });
}

std::string loader_choices(const Strings& environment) {
  std::string choices;
  for (std::string_view assignment : environment) {
    if (strip_prefix(assignment, "LD_")) choices += cat(kLoaderVariable, assignment);
  }
  return choices;
}

ProgramIdentities::ProgramIdentities(std::string folder)
    : folder_(std::move(folder)), top_(folder_.substr(0, folder_.rfind('/') + 1)) {}

std::string ProgramIdentities::kept_path(const std::string& name) const {
  return cat(folder_, "/identities/", hash_text(name) / 2);
}

std::string ProgramIdentities::name_of(std::string_view path) const {
  strip_prefix(path, top_);
  return std::string(path);
}

/// A kept entry has three fields for each file, and `end`, with a NUL between them.
ProgramIdentities::Files ProgramIdentities::kept_files(const std::string& name) const {
  const Strings fields = split(os::read_file_if_readable(kept_path(name)).value_or(""), '\0');
  Files files;
  if (fields.size() % 3 != 1 || fields.back() != "end") return files;
  for (size_t at = 0; at + 1 < fields.size(); at += 3)
    files.push_back({fields[at], fields[at + 1], fields[at + 2]});
  return files;
}

void ProgramIdentities::keep(const std::string& name, const Files& files) const {
  Strings fields;
  for (const auto& [path, stamp, hash] : files) fields.insert(fields.end(), {path, stamp, hash});
  fields.emplace_back("end");
  try {
    os::write_file(kept_path(name), join(fields, {"\0", 1}));
  } catch (const Error&) {
    // The files will be read again.
  }
}

ProgramIdentities::File ProgramIdentities::hashed(const std::string& path) const {
  // The stamp comes first, so that a file which is replaced meanwhile is read again.
  File file{path, os::file_stamp(path), ""};
  const Files kept = kept_files(name_of(path));
  if (!kept.empty() && kept[0].path == path && kept[0].stamp == file.stamp) return kept[0];
  const auto hash = os::content_hash(path);
  file.hash = hash ? cat(*hash / 2) : file.stamp;
  return file;
}

std::string ProgramIdentities::identity_of(const Files& files) {
  uint64_t hash = 0;
  for (const File& file : files) hash = scramble(hash_text(file.hash, hash));
  return short_hash(hash) + short_hash(hash >> 40U).substr(0, 6);
}

Programs ProgramIdentities::of(const Strings& paths, const os::Command& surroundings) const {
  const auto is_unchanged = [](const File& file) {
    return os::file_stamp(file.path) == file.stamp;
  };
  const std::string choices = loader_choices(surroundings.environment);
  Programs programs;
  for (const std::string& path : paths) {
    const std::string name = name_of(path) + choices;
    Files files = kept_files(name);
    // A copied tree has the entries of the original's files.
    if (files.empty() || files[0].path != path || !has_only(files, is_unchanged)) {
      if (!os::is_file(path)) continue;
      files = {hashed(path)};
      for (const std::string& library :
           os::shared_libraries({{path}, surroundings.environment, surroundings.directory})
               .value_or(Strings())) {
        if (is_system_file(library)) continue;
        files.push_back(hashed(library));
        keep(name_of(library), {files.back()});
      }
      keep(name, files);
    }
    programs.emplace(name, identity_of(files));
  }
  return programs;
}

std::string ProgramIdentities::present_identity(const std::string& name) const {
  const std::string own = name.substr(0, name.find(kLoaderVariable));
  const std::string path = starts_with(own, "/") ? own : top_ + own;
  Files files = kept_files(name);
  if (files.empty() || files[0].path != path) {
    const Programs found = own == name ? of({path}) : Programs();
    return found.empty() ? kGone : found.begin()->second;
  }
  for (File& file : files) {
    if (!os::is_file(file.path)) return kGone;
    if (os::file_stamp(file.path) != file.stamp) file = hashed(file.path);
  }
  return identity_of(files);
}

Programs ProgramIdentities::changes_since(const Programs& earlier) const {
  Programs changes;
  for (const auto& [name, identity] : earlier) {
    if (std::string now = present_identity(name); now != identity) changes[name] = std::move(now);
  }
  return changes;
}

}  // namespace gpu_sharding
