#pragma once

#include "base/text.h"

// Every function throws an `Error` that names the path and the system's reason.
namespace gpu_sharding::os {

std::string read_file(const std::string& path);
std::optional<std::string> read_file_if_readable(const std::string& path);
/// Reads a file that a user may have saved with a byte-order mark or in UTF-16, as UTF-8.
std::string read_text_file(const std::string& path);
/// Reads only the first line of such a file, without the line's end.
std::string read_first_line(const std::string& path);
/// At most so many bytes; none if it cannot be read.
std::string read_head(const std::string& path, size_t size);

/// Readers see the old content or the new, never a part. Creates missing folders.
void write_file(const std::string& path, std::string_view content);

/// In one write, which those of other processes cannot break up. The file must exist.
void append_to_file(const std::string& path, std::string_view content);

void make_folders(const std::string& path);
/// Does nothing unless it is a file.
void remove_file(const std::string& path);

bool is_file(const std::string& path);
bool is_folder(const std::string& path);
/// 0 if it is missing.
uint64_t file_size(const std::string& path);

/// Text that changes whenever the file does, even if its time is set back.
std::string file_stamp(const std::string& path);

/// The paths of a folder's entries, the least recently changed first; none if it is missing.
Strings entries_by_age(const std::string& folder);

/// The paths of all entries below a folder that are no folders themselves. A link is such an entry.
Strings files_below(const std::string& folder);

/// Where a link says that its target is; nothing if it is no link.
std::optional<std::string> link_text(const std::string& path);
/// With every link followed; empty if it leads nowhere.
std::string real_path(const std::string& path);

/// An absolute path without `.` or `..`. A relative one counts from `base`.
std::string absolute_path(const std::string& path, const std::string& base = ".");
std::string parent_path(const std::string& path);

/// A new folder that is removed, with its content, at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace gpu_sharding::os
