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
  const Rows& rows() const { return rows_; }
  size_t row(size_t axis) const { return rows_[axis]; }

  /// Returns the project's test that the case is, or null unless it is adopted.
  const ProjectTest* adopted() const {
    return matrix_.adopted ? (*matrix_.adopted)[rows_[0]] : nullptr;
  }

  /// Returns the matrix's options, after the `gpu_sharding_set` calls that hold for the case.
  const Options& options() const {
    return matrix_.changes.empty() ? matrix_.options : changed_options();
  }
  /// Keeps `options` from throwing until the cursor moves. A case that a rule bars may have values
  /// that no condition can take.
  void forgive_options() const;
  /// Says whether an option stands, where an adopted test may have this property, or `$NAME`
  /// variable, of its own.
  bool option_decides(const std::string& key) const;
  /// Returns the items of a property that is a list, from the options and from an adopted test.
  Strings listed(const std::string& property) const;
  /// Says whether the case sets up or cleans up a CTest fixture.
  bool serves_fixture() const;

  std::string name() const;
  /// Returns the name that CTest has for the case. Adopted tests can share one.
  std::string test_name() const { return matrix_.adopted ? adopted()->name : name(); }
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
  const Options& changed_options() const;

  template <class Step>
  auto naming_case(const Step& step) const;

  const CaseSet& set_;
  const Matrix& matrix_;
  const Machine& machine_;
  CaseNumber number_ = 0;
  Rows rows_;
  mutable Bindings bindings_;
  mutable const Options* options_ = nullptr;
};

}  // namespace gpu_sharding
