#include "os/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <map>

#include "base/unicode.h"
#include "os/descriptor.h"
#include "os/environment.h"

namespace gpu_sharding::os {

namespace fs = std::filesystem;

std::string read_file(const std::string& path) {
  if (auto content = read_file_if_readable(path)) return std::move(*content);
  throw system_error(cat("cannot read ", path));
}

std::optional<std::string> read_file_if_readable(const std::string& path) {
  std::string content;
  if (!read_in_pieces(path, [&](std::string_view piece) { content += piece; })) return std::nullopt;
  return content;
}

std::string read_text_file(const std::string& path) {
  return decode_by_byte_order_mark(read_file(path));
}

std::string read_user_file(const std::string& path) {
  constexpr size_t kMostMebibytes = 128;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  for (std::string content;;) {
    const auto piece = file.is_open() ? file.read_some() : std::nullopt;
    if (!piece) throw system_error(cat("cannot read ", path));
    if (piece->empty()) return decode_by_byte_order_mark(content);
    if (content.size() + piece->size() > kMostMebibytes << 20U)
      throw Error(
          cat("cannot read ", path, ": it is larger than the limit of ", kMostMebibytes, " MiB"));
    content += *piece;
  }
}

std::string read_head(const std::string& path, size_t size) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string head(size, '\0');
  head.resize(static_cast<size_t>(std::max<ssize_t>(read(file.get(), head.data(), size), 0)));
  return head;
}

void make_folders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw Error(cat("cannot make ", path, ": ", error.message()));
}

bool make_new_folder(const std::string& path) {
  if (mkdir(path.c_str(), 0777) == 0) return true;
  std::error_code ignored;
  if (errno == ENOENT) fs::create_directories(parent_path(path), ignored);
  return mkdir(path.c_str(), 0777) == 0;
}

void remove_folder(const std::string& path) {
  std::error_code ignored;
  if (rmdir(path.c_str()) != 0) fs::remove_all(path, ignored);
}

void remove_file(const std::string& path) {
  // Another run in the same tree may remove the file between the two calls.
  if (is_file(path) && unlink(path.c_str()) != 0 && errno != ENOENT)
    throw system_error(cat("cannot remove ", path));
}

void make_file_old(const std::string& path) {
  // One fixed time would make different files look alike to `cmake --install`.
  constexpr std::chrono::hours kTenYears(10 * 365 * 24);
  std::error_code error;
  const fs::file_time_type time = fs::last_write_time(path, error);
  if (!error) fs::last_write_time(path, time - kTenYears, error);
  if (error && is_file(path))
    throw Error(cat("cannot set the time of ", path, ": ", error.message()));
}

void write_file(const std::string& path, std::string_view content) {
  std::error_code ignored;
  fs::create_directories(parent_path(path), ignored);
  // Machines that share the folder can have the same process ids.
  const std::string draft = cat(path, ".", host_name(), ".", getpid(), ".tmp");
  Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  // Under `ulimit -f`, this gives an error in place of a silent death.
  const auto on_limit = std::signal(SIGXFSZ, SIG_IGN);
  const bool is_written = file.is_open() && write_all(file.get(), content);
  std::signal(SIGXFSZ, on_limit);
  if (is_written && file.close() && rename(draft.c_str(), path.c_str()) == 0) return;
  const Error error = system_error(cat("cannot write ", path));
  unlink(draft.c_str());
  throw Error(error);
}

void append_to_file(const std::string& path, std::string_view content) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!file.is_open() || !write_all(file.get(), content) || !file.close())
    throw system_error(cat("cannot write ", path));
}

void append_or_create(const std::string& path, std::string_view content) {
  const Descriptor made(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  append_to_file(path, content);
}

bool is_file(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_writable(const std::string& path) {
  return access(path.c_str(), W_OK) == 0;
}

bool is_executable(const std::string& path) {
  return access(path.c_str(), X_OK) == 0 && is_file(path);
}

bool is_readable(const std::string& path) {
  return access(path.c_str(), R_OK) == 0;
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

uint64_t file_size(const std::string& path) {
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);
  return error ? 0 : size;
}

PathFacts look_at(const std::string& path) {
  using Kind = PathFacts::Kind;
  struct stat info {};
  if (stat(path.c_str(), &info) != 0) return {};
  return {S_ISREG(info.st_mode)   ? Kind::File
          : S_ISDIR(info.st_mode) ? Kind::Folder
                                  : Kind::Other,
          static_cast<uint64_t>(info.st_size),
          cat(info.st_size, " ", info.st_ino, " ", info.st_ctim.tv_sec, " ", info.st_ctim.tv_nsec)};
}

std::string file_stamp(const std::string& path) {
  return look_at(path).stamp;
}

void remove_old_files(const std::string& folder, int days) {
  std::error_code ignored;
  const auto limit = fs::file_time_type::clock::now() - std::chrono::hours(24) * days;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.last_write_time(ignored) < limit) fs::remove(entry.path(), ignored);
  }
}

Strings entries_by_age(const std::string& folder) {
  std::error_code ignored;
  std::multimap<fs::file_time_type, std::string> by_time;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    by_time.emplace(entry.last_write_time(ignored), entry.path().string());
  }
  Strings paths;
  for (const auto& [time, path] : by_time) paths.push_back(path);
  return paths;
}

Strings files_below(const std::string& folder,
                    const std::function<bool(const std::string&)>& enters) {
  std::error_code ignored;
  Strings paths;
  // A running build may remove a folder meanwhile, which must not end the search of the others.
  for (Strings waiting = {folder}; !waiting.empty();) {
    const fs::directory_iterator entries(waiting.back(), ignored);
    waiting.pop_back();
    for (const auto& entry : entries) {
      std::string path = entry.path().string();
      if (entry.is_symlink(ignored) || !entry.is_directory(ignored)) {
        paths.push_back(std::move(path));
      } else if (!enters || enters(path)) {
        waiting.push_back(std::move(path));
      }
    }
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::optional<std::string> link_text(const std::string& path) {
  std::error_code error;
  const fs::path target = fs::read_symlink(path, error);
  return error ? std::nullopt : std::optional(target.string());
}

std::string real_path(const std::string& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored).string();
}

std::string absolute_path(const std::string& path, const std::string& base) {
  std::string result = fs::absolute(fs::path(base) / path).lexically_normal().string();
  if (result.size() > 1 && result.back() == '/') result.pop_back();
  return result;
}

std::string parent_path(const std::string& path) {
  return fs::path(path).parent_path().string();
}

TemporaryFolder::TemporaryFolder() {
  for (const std::string& parent : {variable("TMPDIR").value_or("/tmp"), cat("/tmp"), cat(".")}) {
    path_ = absolute_path(parent + "/gpu-sharding-XXXXXX");
    if (mkdtemp(path_.data()) != nullptr) return;
  }
  throw system_error("cannot make a temporary folder");
}

TemporaryFolder::~TemporaryFolder() {
  remove_folder(path_);
}

}  // namespace gpu_sharding::os
