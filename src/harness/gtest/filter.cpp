#include "harness/gtest/filter.h"

#include <map>

namespace gpu_sharding {
namespace {

/// A filter has no escapes, so a character that has a meaning there becomes `?`.
std::string pattern_for(std::string id) {
  for (char& c : id) {
    if (c == ':' || c == '-' || c == '*' || c == '\n') c = '?';
  }
  return id;
}

}  // namespace

std::string gtest_filter(const Batch& batch) {
  std::map<std::string, std::vector<const BatchMember*>> suites;
  for (const BatchMember& member : batch)
    suites[member.id.substr(0, member.id.rfind('.'))].push_back(&member);
  Strings patterns;
  for (const auto& [suite, members] : suites) {
    if (members.size() == members[0]->group_size && has_only_word_characters_or(suite, "/")) {
      patterns.push_back(suite + ".*");
    } else {
      for (const BatchMember* member : members) patterns.push_back(pattern_for(member->id));
    }
  }
  return join(patterns, ":");
}

}  // namespace gpu_sharding
