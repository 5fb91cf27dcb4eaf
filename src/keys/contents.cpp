#include "keys/contents.h"

#include "base/error.h"
#include "base/number.h"
#include "base/path.h"
#include "journal/identity.h"
#include "os/big_files.h"
#include "os/loader.h"

namespace gpu_sharding {
namespace {

// An argument can name a whole disk, and every run makes keys, also if nobody will reuse it.
constexpr size_t kMostNamedFiles = 1000;
constexpr uint64_t kMostNamedMebibytes = 256;

/// Returns all that decides which libraries the command's program loads.
std::string loading_of(const os::Command& command) {
  return cat(command.arguments[0], "\n", command.directory, loader_choices(command.environment));
}

}  // namespace

/// The files at or below `top`.
struct Contents::Walk {
  std::string top;
  bool is_declared = true;
  Strings paths = {};  ///< Folders are there too, because an empty one can matter.
  uint64_t bytes = 0;
  Strings entered = {};  ///< The real paths of the folders that led to the current one.
};

Contents::Contents(std::string folder, std::string start)
    : folder_(std::move(folder)), start_(std::move(start)) {}

const os::PathFacts& Contents::look_at(const std::string& path) {
  const auto [entry, is_new] = seen_.try_emplace(path);
  if (is_new) entry->second = os::look_at(path);
  return entry->second;
}

bool Contents::have_changed() const {
  return has_any(seen_, [](const auto& entry) {
    return entry.second.kind != os::PathFacts::Kind::Other &&
           os::file_stamp(entry.first) != entry.second.stamp;
  });
}

uint64_t Contents::once(const std::string& question, const std::function<uint64_t()>& work) {
  auto known = answers_.find(question);
  if (known == answers_.end()) {
    try {
      known = answers_.emplace(question, work()).first;
    } catch (const Doubt& doubt) {
      known = answers_.emplace(question, doubt).first;
    }
  }
  if (const auto* doubt = std::get_if<Doubt>(&known->second)) throw Doubt(*doubt);
  return std::get<uint64_t>(known->second);
}

// A kept entry has a line with a hash of its name, stamp and value, and then the value.
std::optional<std::string> Contents::recall(const std::string& name,
                                            const std::string& stamp) const {
  const std::string text =
      os::read_file_if_readable(cat(folder_, "/contents/", hash_text(name) / 2)).value_or("");
  std::string value = text.substr(text.find('\n') + 1);
  if (!starts_with(text, cat(hash_field(value, hash_text(name + stamp)), "\n")))
    return std::nullopt;
  return value;
}

void Contents::keep(const std::string& name, const std::string& stamp,
                    std::string_view value) const {
  try {
    os::write_file(cat(folder_, "/contents/", hash_text(name) / 2),
                   cat(hash_field(value, hash_text(name + stamp)), "\n", value));
  } catch (const Error&) {
    // The work will be done again.
  }
}

Strings Contents::libraries_of(const os::Command& command) {
  const std::string name = "libraries " + loading_of(command);
  const std::string& program = command.arguments[0];
  const std::string stamp = look_at(program).stamp + start_;
  if (const auto kept = start_.empty() ? std::nullopt : recall(name, stamp))
    return split(*kept, '\n');
  const auto libraries = os::shared_libraries(command);
  if (!libraries) throw Doubt{cat("the loader does not tell which libraries ", program, " needs")};
  if (!start_.empty()) keep(name, stamp, join(*libraries, "\n"));
  return *libraries;
}

uint64_t Contents::of_code(const Strings& files) {
  uint64_t hash = 0;
  for (const std::string& file : files) {
    const auto hash_it = [&] { return hash_files({file, true, {file}, look_at(file).size}, true); };
    hash = scramble(hash ^ once("code " + file, hash_it));
  }
  return hash;
}

uint64_t Contents::of_program(const os::Command& command) {
  return once("program " + loading_of(command), [&] {
    Strings files = libraries_of(command);
    files.push_back(command.arguments[0]);
    return of_code(files);
  });
}

uint64_t Contents::of_libraries_in(const Walk& found, os::Command command) {
  uint64_t hash = 0;
  for (const std::string& path : found.paths) {
    if (look_at(path).kind != os::PathFacts::Kind::File) continue;
    const auto elf =
        os::is_executable(path) || contains(path, ".so") ? os::read_elf(path) : std::nullopt;
    if (!elf || !elf->is_dynamic) continue;
    command.arguments = {path};
    try {
      hash = scramble(hash ^ of_code(libraries_of(command)));
    } catch (const Doubt&) {
      // What names no loader may be code for a GPU, which is only data here.
      if (elf->loader) throw;
    }
  }
  return hash;
}

std::optional<uint64_t> Contents::of_path(const os::Command& command, bool is_declared) {
  const std::string& path = command.arguments[0];
  if (look_at(path).kind == os::PathFacts::Kind::Missing) return std::nullopt;
  return once(cat(is_declared ? "input " : "named ", loading_of(command)), [&] {
    Walk found{path, is_declared};
    walk(found, path);
    return hash_files(found, false) ^ of_libraries_in(found, command);
  });
}

void Contents::walk(Walk& found, const std::string& path) {
  const os::PathFacts& facts = look_at(path);
  if (facts.kind == os::PathFacts::Kind::Other && path != "/dev/null")
    throw Doubt{cat(path, " is a pipe or a device, whose content cannot be known")};
  found.paths.push_back(path);
  if (facts.kind == os::PathFacts::Kind::File) found.bytes += facts.size;
  if (!found.is_declared &&
      (found.paths.size() > kMostNamedFiles || found.bytes > kMostNamedMebibytes << 20U)) {
    throw Doubt{cat("it names ", found.top, ", which has over ", with_commas(kMostNamedFiles),
                    " files or ", kMostNamedMebibytes, " MiB and is not among its INPUTS")};
  }
  if (facts.kind != os::PathFacts::Kind::Folder) return;
  const std::string real = os::real_path(path);
  if (real == "/" || is_at_or_below(os::real_path(folder_), real))
    throw Doubt{cat("it depends on ", found.top, ", which holds the whole build")};
  if (has(found.entered, real)) return;
  if (!os::is_readable(path)) throw Doubt{cat(path, " cannot be read")};
  found.entered.push_back(real);
  Strings entries = os::entries_by_age(path);
  std::sort(entries.begin(), entries.end());
  for (const std::string& entry : entries) walk(found, entry);
  found.entered.pop_back();
}

uint64_t Contents::hash_files(const Walk& found, bool is_code) {
  // Reading so little is as quick as recalling it, and the stamps of /proc never change.
  constexpr uint64_t kFewBytes = 1U << 14U;
  const bool is_kept = found.bytes > kFewBytes;
  const std::string name = cat(is_code ? "code " : "data ", found.top);
  std::string stamps;
  for (const std::string& path : found.paths) stamps += cat(path, " ", look_at(path).stamp, "\n");
  if (const auto kept = is_kept ? recall(name, stamps) : std::nullopt)
    return static_cast<uint64_t>(parse_integer(*kept).value_or(0));
  uint64_t hash = 0;
  for (const std::string& path : found.paths) {
    const os::PathFacts::Kind kind = look_at(path).kind;
    hash = hash_field(cat(static_cast<int>(kind), path.substr(found.top.size())), hash);
    if (kind != os::PathFacts::Kind::File && !is_code) continue;
    const auto elf = is_code ? os::read_elf(path) : std::nullopt;
    const auto content = os::content_hash(path, elf.value_or(os::ElfFacts()).symbols);
    if (!content) throw Doubt{cat(path, " cannot be read")};
    hash = scramble(hash ^ *content ^ (os::is_executable(path) ? 1U : 0U));
  }
  if (is_kept) keep(name, stamps, cat(hash));
  return hash;
}

}  // namespace gpu_sharding
