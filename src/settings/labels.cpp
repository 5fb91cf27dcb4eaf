#include "settings/labels.h"

#include "base/error.h"
#include "settings/levels.h"

namespace gpu_sharding {
namespace {

const Strings& skip_labels() {
  static const Strings labels = {"skip_marked", "skip_invalid", "skip_arch",    "skip_resources",
                                 "skip_large",  "skip_level",   "skip_sampled", "skip_shard",
                                 "skip_where",  "skip_budget",  "skip_reused"};
  return labels;
}

/// Returns `text` with each run of digits replaced by one 0, so that `shard_0_of_0` can stand for
/// every shard's label.
std::string with_numbers_as_zero(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (!is_digit(c) || !ends_with(result, "0")) result += is_digit(c) ? '0' : c;
  }
  return result;
}

}  // namespace

const std::string& skip_label(Skip skip) {
  return skip_labels()[static_cast<size_t>(skip)];
}

// `-L gpu`, `-LE host` and the like must select what they would without this label, so it has none
// of the words that projects commonly use.
std::optional<std::string> host_label(const Strings& levels) {
  const std::string label = "cardless";
  const auto is_part = [&](const std::string& level) { return contains(label, level); };
  return has_any(levels, is_part) ? std::nullopt : std::optional(label);
}

void check_level_names(const Strings& levels) {
  if (levels.size() > kMostLevels)
    throw Error(cat("there can be at most ", kMostLevels, " levels"));
  // A level's name may be part of `skip_where` or of a label after it, so that no project has to
  // rename a level for those. Only disabled tests have them.
  Strings own_labels = skip_labels();
  own_labels.resize(static_cast<size_t>(Skip::Where));
  own_labels.insert(own_labels.end(), {"large", "xfail", "shard_0_of_0"});
  for (const std::string& level : levels) {
    if (level.empty() || !is_letter(level[0]) || !has_only_word_characters_or(level, "-")) {
      throw Error(cat(quote(level), " cannot be a level's name"),
                  "separate the names with ';', start each with a letter, and use only letters, "
                  "digits, '_' and '-'");
    }
    const auto refuse = [&](const std::string& label) {
      throw Error(cat("'ctest -L ", level, "' would also match the label ", quote(label)),
                  "give each level a name that is part of no other label");
    };
    for (const std::string& other : levels) {
      if (&other != &level && contains(other, level)) refuse(other);
    }
    for (const std::string& label : own_labels) {
      if (contains(label, with_numbers_as_zero(level))) refuse(replace_all(label, "0", "8"));
    }
  }
}

void check_label(std::string_view label, const Strings& levels) {
  for (const std::string& level : levels) {
    if (!contains(label, level)) continue;
    throw Error(cat("the label ", quote(label), " contains the name of level ", level),
                cat("'ctest -L ", level,
                    "' would match it. Rename the label, and choose a level's "
                    "cases with gpu_sharding_level()"));
  }
}

}  // namespace gpu_sharding
