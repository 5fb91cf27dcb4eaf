#include "narrow/term.h"

#include <cmath>
#include <numeric>

namespace gpu_sharding {
namespace {

bool all_are(const Value::Items& values, bool (Value::*kind)() const) {
  return std::all_of(values.begin(), values.end(), std::mem_fn(kind));
}

/// Finds the terms on one quantity that fit the findings.
class TermFitter {
 public:
  TermFitter(const NarrowedAxis::Quantity& quantity, const NarrowedAxis::Findings& findings,
             std::multimap<int, AxisTerm>& by_simplicity)
      : name_(quantity.name), values_(quantity.values), findings_(findings), terms_(by_simplicity) {
    for (const auto& [row, finding] : findings) {
      if (finding != Finding::Unknown)
        (finding == Finding::Fails ? failing_ : passing_).push_back(values_[row]);
    }
  }

  void fit() {
    offer(0, cat(name_, " == ", failing_[0].source()),
          [&](const Value& own) { return own == failing_[0]; });
    if (all_are(values_, &Value::is_number)) fit_bounds();
    if (!passing_.empty())
      offer(2, cat(name_, " != ", passing_[0].source()),
            [&](const Value& own) { return own != passing_[0]; });
    if (all_are(values_, &Value::is_whole)) fit_remainders();
  }

 private:
  void offer(int simplicity, std::string text, const std::function<bool(const Value&)>& holds) {
    for (const auto& [row, finding] : findings_) {
      if (finding == (holds(values_[row]) ? Finding::Passes : Finding::Fails)) return;
    }
    AxisTerm term{std::move(text), {}};
    for (const Value& value : values_) term.rows.push_back(holds(value));
    terms_.emplace(simplicity, std::move(term));
  }

  /// The narrowest bounds are the answer. The widest ones only show which rows are still in doubt.
  void fit_bounds() {
    const auto is_less = [](const Value& a, const Value& b) { return compare_numbers(a, b) < 0; };
    const Value low = *std::min_element(failing_.begin(), failing_.end(), is_less);
    const Value high = *std::max_element(failing_.begin(), failing_.end(), is_less);
    offer(1, cat(name_, " >= ", low.source()),
          [&](const Value& own) { return !is_less(own, low); });
    offer(1, cat(name_, " <= ", high.source()),
          [&](const Value& own) { return !is_less(high, own); });
    offer(4, cat(low.source(), " <= ", name_, " <= ", high.source()),
          [&](const Value& own) { return !is_less(own, low) && !is_less(high, own); });
    offer(5, "", [&](const Value& own) {
      return std::none_of(passing_.begin(), passing_.end(), [&](const Value& passed) {
        return is_less(passed, low) ? !is_less(passed, own) : !is_less(own, passed);
      });
    });
  }

  void fit_remainders() {
    constexpr int64_t kEveryDivisorUpTo = 16;
    for (int64_t divisor = 2; divisor <= 4096;
         divisor += divisor < kEveryDivisorUpTo ? 1 : divisor) {
      const auto rest = [&](const Value& own) {
        return (own.whole() % divisor + divisor) % divisor;
      };
      offer(3, cat(name_, " % ", divisor, " != 0"),
            [&](const Value& own) { return rest(own) != 0; });
      offer(3, cat(name_, " % ", divisor, " == ", rest(failing_[0])),
            [&](const Value& own) { return rest(own) == rest(failing_[0]); });
    }
  }

  const std::string& name_;
  const Value::Items& values_;
  const NarrowedAxis::Findings& findings_;
  std::multimap<int, AxisTerm>& terms_;
  Value::Items failing_;
  Value::Items passing_;
};

/// Returns the item at this position of each value, if they are all tuples with a number there.
std::optional<Value::Items> numbers_at(const Value::Items& values, size_t position) {
  Value::Items items;
  for (const Value& value : values) {
    if (value.kind() != Value::Kind::Tuple || value.items().size() <= position ||
        !value.items()[position].is_number())
      return std::nullopt;
    items.push_back(value.items()[position]);
  }
  return items;
}

}  // namespace

NarrowedAxis::NarrowedAxis(size_t position, std::vector<Quantity> parameters)
    : position_(position),
      parameter_count_(parameters.size()),
      quantities_(std::move(parameters)),
      by_size_(quantities_[0].values.size()),
      ranks_(by_size_.size()) {
  for (size_t own = 0; own < parameter_count_; ++own) {
    for (size_t at = 0; const auto items = numbers_at(quantities_[own].values, at); ++at)
      quantities_.push_back({cat(quantities_[own].name, "[", at, "]"), *items});
  }
  std::vector<std::pair<double, double>> sizes(by_size_.size(), {1, 0});  // A product and a sum.
  for (const auto& [name, values] : quantities_) {
    for (size_t row = 0, count = all_are(values, &Value::is_number) ? sizes.size() : 0; row < count;
         ++row) {
      sizes[row].first *= std::max(values[row].number(), 1.0);
      sizes[row].second += values[row].number();
    }
  }
  std::iota(by_size_.begin(), by_size_.end(), 0);
  std::sort(by_size_.begin(), by_size_.end(), [&](uint32_t a, uint32_t b) {
    return std::pair(sizes[a], a) < std::pair(sizes[b], b);
  });
  for (uint32_t rank = 0; rank < by_size_.size(); ++rank) ranks_[by_size_[rank]] = rank;
}

std::vector<AxisTerm> NarrowedAxis::fitting_terms(const Findings& findings) const {
  std::multimap<int, AxisTerm> by_simplicity;
  const auto has_passed = [](const auto& finding) { return finding.second == Finding::Passes; };
  if (std::none_of(findings.begin(), findings.end(), has_passed))
    return {{"", std::vector<bool>(by_size_.size(), true)}};
  for (const Quantity& quantity : quantities_) TermFitter(quantity, findings, by_simplicity).fit();
  std::vector<AxisTerm> terms;
  for (auto& [simplicity, term] : by_simplicity) terms.push_back(std::move(term));
  return terms;
}

AxisTerm NarrowedAxis::list_of_values(const Findings& findings) const {
  const auto values_in = [&](const std::vector<size_t>& chosen, uint32_t row) {
    Value::Items values;
    for (const size_t own : chosen) values.push_back(quantities_[own].values[row]);
    return chosen.size() == 1 ? values[0] : Value::of_tuple(values);
  };
  const auto failing_in = [&](const std::vector<size_t>& chosen) {
    Value::Items all;
    for (const uint32_t row : by_size_) {
      const auto finding = findings.find(row);
      if (finding != findings.end() && finding->second == Finding::Fails)
        all.push_back(values_in(chosen, row));
    }
    return Value::of_tuple(Value::of_set(all).items());
  };
  // Each parameter goes that is not needed to tell the failures from the passes.
  std::vector<size_t> chosen(parameter_count_);
  std::iota(chosen.begin(), chosen.end(), 0);
  for (size_t at = chosen.size(); at-- > 0 && chosen.size() > 1;) {
    std::vector<size_t> fewer = chosen;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(at));
    const Value failing = failing_in(fewer);
    const auto is_misjudged = [&](const auto& finding) {
      return finding.second == Finding::Passes && failing.has_item(values_in(fewer, finding.first));
    };
    if (std::none_of(findings.begin(), findings.end(), is_misjudged)) chosen = fewer;
  }
  const Value failing = failing_in(chosen);
  Strings names;
  Strings equalities;
  for (const size_t own : chosen) {
    const Value& first =
        chosen.size() == 1 ? failing.items()[0] : failing.items()[0].items()[names.size()];
    equalities.push_back(cat(names.emplace_back(quantities_[own].name), " == ", first.source()));
  }
  AxisTerm term{failing.items().size() == 1 ? join(equalities, " and ")
                : names.size() == 1         ? cat(names[0], " in ", failing.source())
                                    : cat("(", join(names, ", "), ") in ", failing.source()),
                {}};
  for (uint32_t row = 0; row < by_size_.size(); ++row)
    term.rows.push_back(failing.has_item(values_in(chosen, row)));
  return term;
}

AxisTerm NarrowedAxis::describe(const Findings& findings) const {
  std::vector<AxisTerm> terms = fitting_terms(findings);
  return terms.empty() ? list_of_values(findings) : std::move(terms[0]);
}

/// Of the rows on which most terms differ from the first, it takes the middle of the longest
/// stretch, which bisects a bound.
std::optional<uint32_t> NarrowedAxis::most_disputed(const std::vector<AxisTerm>& terms,
                                                    const Findings& findings) const {
  std::tuple<size_t, size_t, size_t> best = {0, 0, 0};  // The disputes, the length and the end.
  std::pair<size_t, size_t> stretch = {0, 0};
  for (size_t rank = 0; rank < by_size_.size(); ++rank) {
    const uint32_t row = by_size_[rank];
    size_t disputes = 0;
    for (const AxisTerm& term : terms) disputes += term.rows[row] != terms[0].rows[row] ? 1U : 0U;
    if (disputes > 0 && findings.count(row) != 0) disputes = 0;
    stretch = {disputes, disputes == stretch.first ? stretch.second + 1 : 1};
    best = std::max(best, {stretch.first, stretch.second, rank});
  }
  const auto [disputes, length, end] = best;
  return disputes == 0 ? std::nullopt : std::optional(by_size_[end - length / 2]);
}

std::optional<uint32_t> NarrowedAxis::next_to_try(const Findings& findings, uint32_t first) const {
  constexpr size_t kAllTriedUpTo = 16;
  constexpr size_t kMostTriedForAList = 64;
  constexpr size_t kSpread = 7;
  const size_t last = by_size_.size() - 1;
  std::vector<size_t> ranks = {ranks_[first] - 1, ranks_[first] + 1};
  for (size_t step = 0; step <= kSpread; ++step) ranks.push_back(last * step / kSpread);
  const auto first_untried = [&]() -> std::optional<uint32_t> {
    for (const size_t rank : ranks) {
      if (rank <= last && findings.count(by_size_[rank]) == 0) return by_size_[rank];
    }
    return std::nullopt;
  };
  if (const auto row = first_untried()) return row;
  const std::vector<AxisTerm> terms = fitting_terms(findings);
  if (!terms.empty() && by_size_.size() > kAllTriedUpTo) return most_disputed(terms, findings);
  ranks.resize(by_size_.size() <= kMostTriedForAList ? by_size_.size() : 0);
  std::iota(ranks.begin(), ranks.end(), 0);
  return first_untried();
}

}  // namespace gpu_sharding
