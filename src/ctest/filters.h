#pragma once

#include "base/regex.h"
#include "base/text.h"

namespace gpu_sharding {

/// CTest's `-L`, `-LE`, `-R` and `-E`, where we can tell exactly which tests they let through.
class Filters {
 public:
  enum class Kind { Label, ExcludedLabel, Name, ExcludedName };

  /// Returns false, and adds nothing, if CTest might read the pattern otherwise than we do.
  bool add(Kind kind, const std::string& pattern);

  bool matches(const std::string& name, const Strings& labels) const {
    return matches_labels(labels) && matches_name(name);
  }
  bool matches_labels(const Strings& labels) const;
  bool matches_name(const std::string& name) const;

  bool has_name_patterns() const { return name_ || excluded_name_; }
  /// Says whether `-R` finds the name.
  bool asks_for_name(const std::string& name) const { return name_ && name_->search(name); }
  /// Says whether some `-L` finds the label.
  bool asks_for_label(const std::string& label) const;
  /// Says whether some `-L` or `-LE` finds the label.
  bool depends_on_label(const std::string& label) const;

 private:
  std::vector<Regex> labels_;
  std::vector<Regex> excluded_labels_;
  std::optional<Regex> name_;
  std::optional<Regex> excluded_name_;
};

}  // namespace gpu_sharding
