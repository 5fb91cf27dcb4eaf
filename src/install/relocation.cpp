#include "install/relocation.h"

#include "os/files.h"

namespace gpu_sharding {
namespace {

constexpr std::string_view kSourcePlace = "/gpu-sharding/source";
constexpr std::string_view kOutsidePlace = "/gpu-sharding/outside";
constexpr std::string_view kPathEnders = ":;,\"'";

bool is_in_a_name(char c) {
  return is_word_character(c) || has(std::string_view(".-+~"), c) ||
         static_cast<unsigned char>(c) > 127;
}

/// Says whether a path can begin at `at`. It cannot begin in the middle of another path, but it may
/// follow an option such as `-I`.
bool can_begin_path(const std::string& text, size_t at) {
  size_t begin = at;
  while (begin > 0 && (is_in_a_name(text[begin - 1]) || text[begin - 1] == '/')) --begin;
  const std::string_view before = std::string_view(text).substr(begin, at - begin);
  return before.empty() || before == "//" || (before.size() == 2 && before[0] == '-');
}

}  // namespace

Relocation::Relocation(const Manifest& manifest)
    : roots_{{manifest.binary_dir, ""}, {manifest.source_dir, std::string(kSourcePlace)}} {
  if (manifest.source_dir.size() > manifest.binary_dir.size()) std::swap(roots_[0], roots_[1]);
}

void Relocation::add_outside(const std::string& path) {
  if (root_at(path, 0) == nullptr) roots_.push_back({path, cat(kOutsidePlace, path)});
}

const Relocation::Root* Relocation::root_at(const std::string& text, size_t at) const {
  if (text[at] != '/') return nullptr;
  for (const Root& root : roots_) {
    const size_t end = at + root.path.size();
    if (text.compare(at, root.path.size(), root.path) == 0 && !is_in_a_name(text[end]) &&
        can_begin_path(text, at))
      return &root;
  }
  return nullptr;
}

bool Relocation::is_in_build(const std::string& path) const {
  return is_in_project(path) && root_at(path, 0)->place.empty();
}

bool Relocation::is_in_project(const std::string& path) const {
  const Root* root = root_at(path, 0);
  return root != nullptr && !starts_with(root->place, kOutsidePlace);
}

std::string Relocation::place_of(const std::string& path) const {
  const Root* root = root_at(path, 0);
  return root == nullptr ? cat(kOutsidePlace, path) : root->place + path.substr(root->path.size());
}

Strings Relocation::paths_in(const std::string& text) const {
  Strings paths;
  for (size_t at = 0; at < text.size(); ++at) {
    const Root* root = root_at(text, at);
    if (root == nullptr || starts_with(root->place, kOutsidePlace)) continue;
    const size_t end =
        std::min(text.find_first_of(kPathEnders, at + root->path.size()), text.size());
    paths.push_back(text.substr(at, end - at));
    // In a shell's command, more words may follow.
    const size_t space = text.find(' ', at + root->path.size());
    if (space < end && !os::is_file(paths.back()) && !os::is_folder(paths.back()))
      paths.back().resize(space - at);
    at += paths.back().size() - 1;
  }
  return paths;
}

std::string Relocation::relocated(const std::string& text) const {
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const Root* root = root_at(text, at);
    result += root == nullptr ? text.substr(at, 1) : cat(kTreeToken, root->place);
    at += root == nullptr ? 1 : root->path.size();
  }
  return result;
}

}  // namespace gpu_sharding
