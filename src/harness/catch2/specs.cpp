#include "harness/catch2/specs.h"

namespace gpu_sharding {
namespace {

/// A backslash before `]` keeps Catch2 from taking `[@x]` for the alias of a tag.
std::string escaped_for_spec(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '\\' || c == ',' || c == '"' || c == ']') escaped += '\\';
    escaped += c;
  }
  // Catch2 looks for this prefix after it has removed the backslashes, but only in lower case.
  if (starts_with(escaped, "exclude:")) escaped[0] = 'E';
  return escaped;
}

/// A `*` at an end is doubled, so that one stands for itself. An empty spec would select all.
std::string spec_for_name(std::string_view name) {
  return cat("\"", starts_with(name, "*") ? "*" : "", name.empty() ? " " : escaped_for_spec(name),
             ends_with(name, "*") ? "*" : "", "\"");
}

/// Returns the spec for the first of `tags` that `others` lacks, or empty text.
std::string spec_for_own_tag(const Strings& tags, const Strings& others) {
  for (const std::string& tag : tags) {
    const auto is_same = [&](const std::string& other) { return lower(other) == lower(tag); };
    if (!has_any(others, is_same) && without_catch2_escapes(tag) == tag)
      return cat("[", escaped_for_spec(tag), "]");
  }
  return "";
}

}  // namespace

Strings catch2_specs(const Batch& batch) {
  Strings specs;
  for (const BatchMember& member : batch) {
    const Catch2Key key = Catch2Key::of(member.id);
    const std::string unescaped = without_catch2_escapes(key.name);
    if (unescaped != key.name) specs.push_back(cat(spec_for_name(unescaped), key.narrowing, ","));
    specs.push_back(cat(spec_for_name(key.name), key.narrowing, ","));
  }
  if (!specs.empty()) specs.back().pop_back();
  return specs;
}

bool catch2_name_selects(std::string_view name, std::string_view other) {
  const std::string wanted = lower(name);
  const std::string found = lower(other);
  if (starts_with(name, "*"))
    return ends_with(name, "*") ? contains(found, wanted) : ends_with(found, wanted);
  return ends_with(name, "*") ? starts_with(found, wanted) : found == wanted;
}

std::string catch2_narrowing(const std::string& name, const Strings& tags,
                             const std::string& other_name, const Strings& other_tags) {
  if (!catch2_name_selects(other_name, name)) return "~" + spec_for_name(other_name);
  std::string required = spec_for_own_tag(tags, other_tags);
  if (!required.empty()) return required;
  const std::string forbidden = spec_for_own_tag(other_tags, tags);
  return forbidden.empty() ? "" : "~" + forbidden;
}

}  // namespace gpu_sharding
