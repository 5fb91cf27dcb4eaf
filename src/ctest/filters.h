#pragma once

#include <map>
#include <unordered_map>

#include "ctest/invocation.h"
#include "ctest/question.h"

namespace gpu_sharding {

/// Tells which tests CTest's filters select, with as few and as small questions as will do. Where
/// CTest cannot be asked, every test counts as selected.
class Filters {
 public:
  Filters(const Invocation& invocation, Asker ask);

  bool are_known() const { return filtering_ != Invocation::Filtering::Unknowable; }
  /// Says whether some tests may be known not to be selected.
  bool narrow() const { return are_known() && filtering_ != Invocation::Filtering::None; }
  /// Unless this is true, stand-ins need no names.
  bool read_names() const { return filtering_ == Invocation::Filtering::ByAnything; }

  bool may_name_batch() const { return read_names() && may_name_batch_; }

  bool read_positions() const { return read_names() && may_go_by_position_; }

  /// Says of each stand-in whether its name and labels get through. `-I` may still drop it.
  std::vector<bool> let_through(const StandIns& stand_ins);
  bool let_any_through(const StandIns& stand_ins) { return has(let_through(stand_ins), true); }

  /// Says of each of our tests whether CTest selects it, if they are registered in this order.
  std::vector<bool> select(const StandIns& tests);
  /// Says whether CTest then selects an enabled test that is not ours.
  bool select_another_test(const StandIns& tests);

  /// Says whether a test whose name starts so, and has these labels, may be selected.
  bool may_select_below(const std::string& prefix, const Strings& labels);

  std::vector<ListedTest> ask(const Question& question) const { return ask_(question); }

 private:
  std::vector<bool> answer(const StandIns& stand_ins, Question::Scope scope) const;
  std::vector<bool> answer_by_labels(const StandIns& stand_ins);

  Invocation::Filtering filtering_;
  bool may_go_by_position_;
  bool may_name_batch_;
  std::optional<std::string> name_pattern_;
  Asker ask_;
  std::map<std::pair<Strings, bool>, bool> known_labels_;  ///< By labels and `is_adopted`.
  std::unordered_map<std::string, bool> known_names_;      ///< By name, labels and `is_adopted`.
};

}  // namespace gpu_sharding
