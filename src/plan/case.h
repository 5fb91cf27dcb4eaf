#pragma once

#include "plan/case_set.h"
#include "plan/machine.h"

namespace gpu_sharding {

/// A cursor over a set of cases, whose values and names are never all held at once. It refers to
/// the set and the machine.
class Case {
 public:
  Case(const CaseSet& set, const Machine& machine, CaseNumber number = 0);

  /// Moves the cursor to this case.
  void seek(CaseNumber number);
  /// Takes device facts from this group of the machine. A new cursor takes them from the first.
  void bind(size_t group);

  const Matrix& matrix() const { return matrix_; }
  const Bindings& bindings() const { return bindings_; }
  CaseNumber number() const { return number_; }
  size_t row(size_t axis) const { return rows_[axis]; }

  std::string name() const;
  /// Returns `hash_text(name())`, without building the name.
  uint64_t name_hash() const;

  // An error from any of these names the case.
  Value evaluate(const Expression& expression) const;
  std::string expand(const Template& text, const Value::Items& locals = {}) const;
  bool satisfies(const Condition& condition) const;

  /// The values that an option can have.
  struct Domain {
    std::string_view description;
    bool (*holds)(const Value&);
  };
  /// Returns the option's value for this case, or nothing if the matrix lacks the option. Throws if
  /// the value is outside `domain`.
  std::optional<double> amount(const Quantity& option, const Domain& domain) const;

 private:
  template <class Step>
  auto naming_case(const Step& step) const;

  const CaseSet& set_;
  const Matrix& matrix_;
  const Machine& machine_;
  CaseNumber number_ = 0;
  Rows rows_;
  Bindings bindings_;
};

}  // namespace gpu_sharding
