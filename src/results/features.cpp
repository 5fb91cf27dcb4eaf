#include "results/features.h"

#include <map>

#include "expr/literal.h"

namespace gpu_sharding {
namespace {

/// Adds the tests that suit numbers: `>=` and `<=` at the values that occur, and for integers
/// `% n != 0` with each power of two from 2 to 256, which finds faults of alignment.
///
/// Each further test slows the search and raises the score that a pattern needs. So only every k-th
/// value is a bound, with k chosen to leave at most `kMostBounds`. A test is dropped if it holds
/// for every value, or for only one, which an equality already says.
void add_number_tests(Feature& feature, const std::string& name, const std::vector<Value>& values) {
  constexpr size_t kMostBounds = 64;
  const auto add = [&](const std::string& text, const auto& holds) {
    Feature::Test test{name + text, {}};
    for (uint32_t i = 0; i < values.size(); ++i) {
      if (holds(values[i])) test.values.push_back(i);
    }
    if (test.values.size() > 1 && test.values.size() < values.size()) feature.tests.push_back(test);
  };
  for (size_t i = 0; i < values.size(); i += values.size() / kMostBounds + 1) {
    const double bound = values[i].number();
    add(" >= " + values[i].source(), [&](const Value& value) { return value.number() >= bound; });
    add(" <= " + values[i].source(), [&](const Value& value) { return value.number() <= bound; });
  }
  const auto is_integer = [](const Value& value) { return value.kind() == Value::Kind::Integer; };
  if (!has_only(values, is_integer)) return;
  for (int64_t step = 2; step <= 256; step *= 2)
    add(cat(" % ", step, " != 0"), [&](const Value& value) { return value.whole() % step != 0; });
}

/// Adds `!=` for each value. With two values that would repeat the other's equality, and with more
/// than `kMostValues` none is added, to limit the search.
void add_inequalities(Feature& feature, const std::string& name, const Strings& values) {
  constexpr size_t kMostValues = 64;
  if (values.size() <= 2 || values.size() > kMostValues) return;
  for (uint32_t left_out = 0; left_out < values.size(); ++left_out) {
    Feature::Test test{cat(name, " != ", values[left_out]), {}};
    for (uint32_t i = 0; i < values.size(); ++i) {
      if (i != left_out) test.values.push_back(i);
    }
    feature.tests.push_back(test);
  }
}

/// Adds a feature with all its tests, unless every case has the same value. `sources` has the value
/// in each row of an axis, and `rows` has the row of each case.
void add_feature(std::vector<Feature>& features, const std::string& name, const Strings& sources,
                 const std::vector<size_t>& rows) {
  Feature feature;
  std::map<std::string_view, uint32_t> numbers;
  Strings distinct;
  std::vector<Value> values;
  for (const size_t row : rows) {
    const auto [entry, is_new] = numbers.try_emplace(sources[row], numbers.size());
    feature.value_of_case.push_back(entry->second);
    if (!is_new) continue;
    feature.tests.push_back({cat(name, " == ", sources[row]), {entry->second}});
    distinct.push_back(sources[row]);
    values.push_back(parse_cell(sources[row]).value);
  }
  feature.value_count = values.size();
  if (has_only(values, [](const Value& v) { return v.is_number(); }))
    add_number_tests(feature, name, values);
  add_inequalities(feature, name, distinct);
  if (values.size() > 1) features.push_back(std::move(feature));
}

/// Returns the item at `position` of each value, or nothing unless every value is a tuple that has
/// a number there.
std::optional<Strings> items_at(const Strings& sources, size_t position) {
  Strings items;
  for (const std::string& source : sources) {
    const Value value = parse_cell(source).value;
    if (!value.has_items() || value.items().size() <= position ||
        !value.items()[position].is_number())
      return std::nullopt;
    items.push_back(value.items()[position].source());
  }
  return items;
}

}  // namespace

std::vector<Feature> features_of(const Roster::Matrix& matrix, const std::vector<size_t>& cases) {
  std::vector<Feature> features;
  for (const auto& [name, axis, sources, declared] : matrix.parameters) {
    std::vector<size_t> rows;
    for (const size_t index : cases) rows.push_back(matrix.row_of(index, axis));
    add_feature(features, name, sources, rows);
    for (size_t at = 0; const auto items = items_at(sources, at); ++at)
      add_feature(features, cat(name, "[", at, "]"), *items, rows);
  }
  return features;
}

}  // namespace gpu_sharding
