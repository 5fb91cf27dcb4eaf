#include "narrow/axis.h"

#include <numeric>

namespace gpu_sharding {
namespace {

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

NarrowedAxis::NarrowedAxis(size_t position, std::vector<AxisQuantity> parameters)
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
  for (const AxisQuantity& quantity : quantities_) {
    if (!quantity.is_all(&Value::is_number)) continue;
    const Value::Items& values = quantity.values;
    for (size_t row = 0; row < sizes.size(); ++row) {
      sizes[row].first *= std::max(values[row].number(), 1.0);
      sizes[row].second += values[row].number();
    }
  }
  std::iota(by_size_.begin(), by_size_.end(), 0);
  sort_by(by_size_,
          [&](uint32_t a, uint32_t b) { return std::pair(sizes[a], a) < std::pair(sizes[b], b); });
  for (uint32_t rank = 0; rank < by_size_.size(); ++rank) ranks_[by_size_[rank]] = rank;
  telling_rows_ = {by_size_[0], by_size_.back()};
  for (const AxisQuantity& quantity : quantities_) {
    if (!quantity.is_all(&Value::is_whole)) continue;
    const auto alignment = [&](uint32_t row) {
      const auto number = static_cast<uint64_t>(quantity.values[row].whole());
      return std::pair(number == 0 ? 2 : number & (0 - number), ranks_[row]);
    };
    const auto [worst, best] =
        std::minmax_element(by_size_.begin(), by_size_.end(),
                            [&](uint32_t a, uint32_t b) { return alignment(a) < alignment(b); });
    telling_rows_.insert(telling_rows_.end(), {*worst, *best});
  }
}

Strings NarrowedAxis::parameter_names() const {
  Strings names;
  for (size_t own = 0; own < parameter_count_; ++own) names.push_back(quantities_[own].name);
  return names;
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
    if (!has_any(findings, is_misjudged)) chosen = fewer;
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
  const auto count = [&](Finding wanted) {
    return count_where(findings, [&](const auto& own) { return own.second == wanted; });
  };
  if (count(Finding::Passes) == 0) return {"", std::vector<bool>(by_size_.size(), true)};
  std::vector<AxisTerm> terms = fitting_terms(quantities_, findings);
  // Two tests on one parameter are no simpler than a list of three of its values.
  const bool is_short_list =
      quantities_.size() == 1 && findings.size() == by_size_.size() && count(Finding::Fails) <= 3;
  if (terms.empty() || (is_short_list && contains(terms[0].text, " and ")))
    return list_of_values(findings);
  return std::move(terms[0]);
}

/// Of the rows on which most terms differ from the first, it takes the middle one of those between
/// two failures, which bisects a bound. All the terms without a text count as one.
std::optional<uint32_t> NarrowedAxis::most_disputed(const std::vector<AxisTerm>& terms,
                                                    const Findings& findings) const {
  std::map<std::pair<size_t, size_t>, std::vector<uint32_t>> stretches;  // By disputes and place.
  size_t failures_before = 0;
  for (const uint32_t row : by_size_) {
    if (const auto finding = findings.find(row); finding != findings.end()) {
      failures_before += finding->second == Finding::Fails ? 1U : 0U;
      continue;
    }
    size_t disputes = 0;
    bool is_within_widest = false;
    for (const AxisTerm& term : terms) {
      if (term.rows[row] == terms[0].rows[row]) continue;
      is_within_widest = is_within_widest || term.text.empty();
      disputes += term.text.empty() ? 0U : 1U;
    }
    if (is_within_widest || disputes > 0) stretches[{disputes, failures_before}].push_back(row);
  }
  if (stretches.empty()) return std::nullopt;
  const std::vector<uint32_t>& rows = stretches.rbegin()->second;
  return rows[rows.size() / 2];
}

std::optional<uint32_t> NarrowedAxis::next_to_try(const Findings& findings, uint32_t first) const {
  constexpr size_t kAllTriedUpTo = 16;
  constexpr size_t kSpread = 7;
  const size_t last = by_size_.size() - 1;
  std::vector<size_t> ranks = {ranks_[first] - 1, ranks_[first] + 1};
  for (size_t step = 0; step <= kSpread; ++step) ranks.push_back(last * step / kSpread);
  for (const uint32_t row : telling_rows_) ranks.push_back(ranks_[row]);
  const auto first_untried = [&]() -> std::optional<uint32_t> {
    for (const size_t rank : ranks) {
      if (rank <= last && findings.count(by_size_[rank]) == 0) return by_size_[rank];
    }
    return std::nullopt;
  };
  if (const auto row = first_untried()) return row;
  if (by_size_.size() > kAllTriedUpTo) {
    const auto has_passed = [](const auto& finding) { return finding.second == Finding::Passes; };
    if (!has_any(findings, has_passed)) return std::nullopt;
    const std::vector<AxisTerm> terms = fitting_terms(quantities_, findings);
    if (!terms.empty()) return most_disputed(terms, findings);
  }
  // A list of values is right only if every row has been tried.
  ranks.resize(by_size_.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  return first_untried();
}

}  // namespace gpu_sharding
