#include "harness/listing_cache.h"

#include "base/hash.h"
#include "os/environment.h"
#include "os/files.h"
#include "os/loader.h"

namespace gpu_sharding {
namespace {

/// A kept listing is fields with a NUL between them: the files that the cases come from, a stamp of
/// those files, and then for each case these four and its values.
constexpr size_t kFirstCaseField = 2;
constexpr size_t kFieldsBeforeValues = 4;

/// Returns the program and the shared libraries that it loads, one on each line. Cases can be in
/// either.
std::string files_of(const Lister& lister) {
  const auto& [command, environment] = lister.process;
  Strings files =
      os::shared_libraries({command, environment, lister.directory}).value_or(Strings());
  files.insert(files.begin(), command[0]);
  return join(files, "\n");
}

std::string stamp_of(const std::string& files) {
  std::string stamp = cat(os::environment_hash());
  for (const std::string& file : split(files, '\n')) stamp += " " + os::file_stamp(file);
  return stamp;
}

std::optional<Listing> read_kept_listing(const std::string& path, size_t parameters) {
  Strings fields = split(os::read_file_if_readable(path).value_or(""), '\0');
  const size_t width = kFieldsBeforeValues + parameters;
  // The last field is there so that a file which was cut between two cases is not taken for whole.
  if (fields.size() % width != kFirstCaseField + 1 || fields.back() != "end" ||
      fields[1] != stamp_of(fields[0]))
    return std::nullopt;
  Listing listing;
  for (size_t at = kFirstCaseField; at + 1 < fields.size(); at += width) {
    std::string* const own = &fields[at];
    listing.push_back({std::move(own[0]),
                       std::move(own[1]),
                       {own + kFieldsBeforeValues, own + width},
                       !own[2].empty(),
                       std::move(own[3])});
  }
  return listing;
}

}  // namespace

Listing cached_listing(const Harness& harness, const Lister& lister, const std::string& folder,
                       double timeout) {
  // Which libraries an emulated program loads cannot be asked.
  if (!lister.emulator.empty()) return harness.list(lister, timeout);
  const Process& process = lister.process;
  // Machines that share the tree can have other devices, and so other cases.
  const uint64_t key =
      hash_text(cat(harness.traits().name, kFieldsBeforeValues, os::host_name(), lister.directory,
                    shell_line(process.command), shell_line(process.environment)));
  const std::string path = cat(folder, "/listings/", key / 2);
  if (auto kept = read_kept_listing(path, harness.traits().parameters.size()))
    return std::move(*kept);

  // The stamp comes first, so that a program which is replaced meanwhile is listed again.
  const std::string files = files_of(lister);
  Strings fields = {files, stamp_of(files)};
  Listing listing = harness.list(lister, timeout);
  for (const auto& [id, group, values, disabled, label] : listing) {
    fields.insert(fields.end(), {id, group, disabled ? "disabled" : "", label});
    fields.insert(fields.end(), values.begin(), values.end());
  }
  fields.emplace_back("end");
  os::write_file(path, join(fields, {"\0", 1}));
  return listing;
}

}  // namespace gpu_sharding
