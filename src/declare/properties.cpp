#include "declare/properties.h"

#include <map>

#include "base/cmake_code.h"
#include "base/error.h"
#include "base/regex.h"
#include "base/suggest.h"

namespace gpu_sharding {
namespace {

const Strings& ctest_properties() {
  static const Strings names = split(
      "ATTACHED_FILES ATTACHED_FILES_ON_FAIL COST DEPENDS DISABLED ENVIRONMENT "
      "ENVIRONMENT_MODIFICATION FAIL_REGULAR_EXPRESSION FIXTURES_CLEANUP FIXTURES_REQUIRED "
      "FIXTURES_SETUP GENERATED_RESOURCE_SPEC_FILE LABELS MEASUREMENT PASS_REGULAR_EXPRESSION "
      "PROCESSORS PROCESSOR_AFFINITY REQUIRED_FILES RESOURCE_GROUPS RESOURCE_LOCK RUN_SERIAL "
      "SKIP_REGULAR_EXPRESSION SKIP_RETURN_CODE TIMEOUT TIMEOUT_AFTER_MATCH "
      "TIMEOUT_SIGNAL_GRACE_PERIOD TIMEOUT_SIGNAL_NAME WILL_FAIL WORKING_DIRECTORY",
      ' ');
  return names;
}

std::optional<std::string> safe_replacement(const std::string& property) {
  if (property == "PASS_REGULAR_EXPRESSION") return "use PASS_MATCH, which needs exit code 0 too.";
  if (property == "SKIP_REGULAR_EXPRESSION")
    return "use SKIP_MATCH, or have the program exit with SKIP_RETURN_CODE.";
  if (property == "WILL_FAIL") return "use gpu_sharding_xfail(), with STRICT if it must fail.";
  if (property == "DISABLED") return "use gpu_sharding_mark(<matrix> WHEN true SKIP <reason>).";
  return std::nullopt;
}

/// Says whether the pattern has a shorthand, a class or a count, which CTest takes for plain text.
bool looks_extended(const std::string& pattern) {
  return Regex(R"(\\[dDwWsSbBnrt]|\[:[a-z]+:\]|\{[0-9,]+\})").search(pattern);
}

}  // namespace

bool is_ctest_property(std::string_view name) {
  return has(ctest_properties(), name);
}

bool is_turned_off(const std::string& name, const std::string& value) {
  return (name == "DISABLED" || name == "WILL_FAIL") && !cmake_is_on(value);
}

void check_property(const std::string& name) {
  if (const auto replacement = safe_replacement(name)) {
    throw Error(cat(name, " can let a case pass that failed or never ran"), *replacement);
  }
  const auto guess = closest(name, ctest_properties());
  if (guess && *guess != name && edit_distance(name, *guess) <= 2) {
    throw Error(cat("unknown property ", quote(name)), cat("did you mean ", quote(*guess), "?"));
  }
}

void read_fail_expressions(Options& options) {
  const auto property = options.properties.find("FAIL_REGULAR_EXPRESSION");
  if (property == options.properties.end()) return;
  for (const std::string& pattern : cmake_list_items(property->second)) {
    if (Regex::is_valid(pattern, Regex::Dialect::CTest)) {
      options.fail_expressions.push_back(pattern);
      if (!looks_extended(pattern) || !Regex::is_valid(pattern, Regex::Dialect::Extended)) continue;
    }
    options.further_fail_matches.push_back(pattern);
    [[maybe_unused]] const Regex checked(options.whole_fail_match().value_or(""));
  }
}

std::string misplaced_keyword_hint(const std::string& word) {
  if (const auto replacement = safe_replacement(word)) return *replacement;
  if (is_ctest_property(word)) return "it is a CTest property, so put it after PROPERTIES.";
  if (word == "DISCOVERY_TIMEOUT") return "set GPU_SHARDING_LIST_TIMEOUT.";
  if (has(split("DISCOVERY_MODE TEST_PREFIX TEST_SUFFIX TEST_FILTER XML_OUTPUT_DIR", ' '), word)) {
    return "it belongs to gtest_discover_tests(); see docs/from-cmake.md.";
  }
  static const std::map<std::string, std::string> owners = {
      {"RATIO", "level"}, {"FILTER", "level"}, {"VALUES", "param"}, {"CI_ONLY", "defaults"}};
  const auto owner = owners.find(word);
  return owner == owners.end() ? "" : cat("it belongs to gpu_sharding_", owner->second, "().");
}

}  // namespace gpu_sharding
