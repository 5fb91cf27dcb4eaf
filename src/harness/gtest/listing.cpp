#include "harness/gtest/listing.h"

#include <set>

#include "base/json.h"
#include "base/unicode.h"
#include "harness/gtest/text.h"

namespace gpu_sharding {
namespace {

/// Says whether GoogleTest leaves out a case that has this as its suite's name or as its own.
bool is_disabled(std::string_view name) {
  return starts_with(name, "DISABLED_") || contains(name, "/DISABLED_");
}

/// Commands and the cache of listings cannot hold a NUL.
std::string nul_as_question_mark(std::string_view text) {
  return replace_all(text, {"\0", 1}, "?");
}

}  // namespace

Listing parse_gtest_listing(std::string_view text) {
  const Json json = Json::parse(repaired_utf8(text), Json::RepeatedKeys::Keep);
  const bool is_escaped = has_only_escaped_bytes(text);
  Listing listing;
  std::set<CaseId> seen;
  for (const Json& suite_json : json.at("testsuites").array()) {
    const std::string parsed_suite = nul_as_question_mark(suite_json.at("name").string());
    const std::string suite = gtest_string(parsed_suite, is_escaped);
    for (const Json& test : suite_json.at("testsuite").array()) {
      const auto parsed = [&](const char* key) {
        return nul_as_question_mark(test.find_string(key).value_or(""));
      };
      const auto field = [&](const char* key) { return gtest_string(parsed(key), is_escaped); };
      const std::string name = field("name");
      CaseId id = cat(suite, ".", name);
      // Two cases of one name run together, because no filter tells them apart.
      if (!seen.insert(id).second) continue;
      // Users have stored the tests' names, which have an underscore for each escaped byte.
      std::string label = cat(parsed_suite, ".", parsed("name"));
      if (label == id) label.clear();
      listing.push_back({std::move(id),
                         suite,
                         {suite, name, field("type_param"), field("value_param")},
                         is_disabled(suite) || is_disabled(name),
                         std::move(label)});
    }
  }
  return listing;
}

}  // namespace gpu_sharding
