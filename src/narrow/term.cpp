#include "narrow/term.h"

namespace gpu_sharding {
namespace {

/// A test on one quantity that holds for every row that failed.
struct RowTest {
  /// The simplest comes first.
  enum class Kind { Equal, Bound, Unequal, Alignment, PowerOfTwo, Remainder, WidestBound };

  Kind kind;
  const AxisQuantity* quantity;
  std::string text;
  std::function<bool(const Value&)> is_true_of;

  bool holds(uint32_t row) const { return is_true_of(quantity->values[row]); }
};

class RowTestMaker {
 public:
  RowTestMaker(const AxisQuantity& quantity, const Findings& findings, std::vector<RowTest>& tests)
      : quantity_(quantity), tests_(tests) {
    for (const auto& [row, finding] : findings) {
      if (finding != Finding::Unknown)
        (finding == Finding::Fails ? failing_ : passing_).push_back(quantity.values[row]);
    }
    passing_ = Value::of_set(passing_).items();
  }

  void add_all() {
    add(Kind::Equal, " == " + failing_[0].source(),
        [first = failing_[0]](const Value& own) { return own == first; });
    if (quantity_.is_all(&Value::is_number)) add_bounds();
    if (passing_.size() == 1 || !quantity_.is_all(&Value::is_number)) {
      for (const Value& passed : passing_)
        add(Kind::Unequal, " != " + passed.source(),
            [passed](const Value& own) { return own != passed; });
    }
    if (quantity_.is_all(&Value::is_whole)) add_remainders();
  }

 private:
  using Kind = RowTest::Kind;

  void add(RowTest test) {
    if (has_only(failing_, test.is_true_of) && !has_only(passing_, test.is_true_of))
      tests_.push_back(std::move(test));
  }

  void add(Kind kind, const std::string& ending, std::function<bool(const Value&)> holds) {
    add({kind, &quantity_, quantity_.name + ending, std::move(holds)});
  }

  void add_bounds() {
    const auto is_less = [](const Value& a, const Value& b) { return compare_numbers(a, b) < 0; };
    const Value low = *std::min_element(failing_.begin(), failing_.end(), is_less);
    const Value high = *std::max_element(failing_.begin(), failing_.end(), is_less);
    add(Kind::Bound, " >= " + low.source(), [=](const Value& own) { return !is_less(own, low); });
    add(Kind::Bound, " <= " + high.source(), [=](const Value& own) { return !is_less(high, own); });
    for (const Value& passed : passing_) {
      add(Kind::WidestBound, "", [=](const Value& own) { return is_less(passed, own); });
      add(Kind::WidestBound, "", [=](const Value& own) { return is_less(own, passed); });
    }
  }

  void add_remainders() {
    constexpr int64_t kEveryDivisorUpTo = 16;
    const auto is_pow2 = [](int64_t number) { return number > 0 && (number & (number - 1)) == 0; };
    for (int64_t divisor = 2; divisor <= 4096;
         divisor += divisor < kEveryDivisorUpTo ? 1 : divisor) {
      const auto rest = [divisor](const Value& own) {
        return (own.whole() % divisor + divisor) % divisor;
      };
      const int64_t first = rest(failing_[0]);
      add(is_pow2(divisor) ? Kind::Alignment : Kind::Remainder, cat(" % ", divisor, " != 0"),
          [=](const Value& own) { return rest(own) != 0; });
      add(is_pow2(divisor) && first == 0 ? Kind::Alignment : Kind::Remainder,
          cat(" % ", divisor, " == ", first), [=](const Value& own) { return rest(own) == first; });
    }
    for (const bool wanted : {true, false}) {
      add({Kind::PowerOfTwo, &quantity_, cat(wanted ? "" : "not ", "is_pow2(", quantity_.name, ")"),
           [=](const Value& own) { return is_pow2(own.whole()) == wanted; }});
    }
  }

  const AxisQuantity& quantity_;
  std::vector<RowTest>& tests_;
  Value::Items failing_;
  Value::Items passing_;
};

/// Two tests other than a bound on one quantity would fit almost any few values by chance.
bool go_together(const RowTest& a, const RowTest& b) {
  const auto is_bound = [](const RowTest& test) {
    return test.kind == RowTest::Kind::Bound || test.kind == RowTest::Kind::WidestBound;
  };
  return a.quantity != b.quantity || is_bound(a) || is_bound(b);
}

}  // namespace

std::vector<AxisTerm> fitting_terms(const std::vector<AxisQuantity>& quantities,
                                    const Findings& findings) {
  constexpr size_t kMostTerms = 500;
  std::vector<RowTest> tests;
  for (const AxisQuantity& quantity : quantities) RowTestMaker(quantity, findings, tests).add_all();
  sort_by(tests, [](const RowTest& a, const RowTest& b) { return a.kind < b.kind; });
  std::vector<AxisTerm> terms;
  const auto offer = [&](const RowTest& a, const RowTest& b) {
    const auto holds = [&](uint32_t row) { return a.holds(row) && b.holds(row); };
    for (const auto& [row, finding] : findings) {
      if (finding == Finding::Passes && holds(row)) return;
    }
    AxisTerm& term = terms.emplace_back();
    if (b.kind != RowTest::Kind::WidestBound)
      term.text = &a == &b ? a.text : cat(a.text, " and ", b.text);
    for (uint32_t row = 0; row < quantities[0].values.size(); ++row)
      term.rows.push_back(holds(row));
  };
  for (const RowTest& test : tests) offer(test, test);
  const bool needs_two = terms.empty();
  for (size_t second = 0; needs_two && second < tests.size(); ++second) {
    for (size_t first = 0; first < second && terms.size() < kMostTerms; ++first) {
      if (go_together(tests[first], tests[second])) offer(tests[first], tests[second]);
    }
  }
  return terms;
}

}  // namespace gpu_sharding
