#include "declare/names.h"

#include <numeric>

#include "base/hash.h"
#include "base/unicode.h"

namespace gpu_sharding {
namespace {

std::string safe_text(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    if (!continues_character(c)) safe += has_only_word_characters_or({&c, 1}, "./=,:-") ? c : '_';
  }
  return safe;
}

std::string value_label(const Cell& cell) {
  if (!cell.value.has_items()) {
    // A value such as `a/n=1` would look like a further parameter, so it loses its `=`.
    return safe_text(contains(cell.text, "/") ? replace_all(cell.text, "=", "_") : cell.text);
  }
  const std::string flat = replace_all(replace_all(cell.text, "(", ""), ")", "");
  return safe_text(replace_all(replace_all(flat, ",", "x"), "=", "_"));
}

/// Makes the labels unique. Each label that clashes gets a hash of its original text, unless it is
/// that text unchanged. If two originals are the same, it returns the position of the second.
std::optional<size_t> disambiguate(Strings& labels,
                                   const std::function<std::string(size_t)>& original) {
  std::vector<uint32_t> order(labels.size());
  std::iota(order.begin(), order.end(), 0);
  const auto clashing = [&] {
    std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
      return std::tie(labels[a], a) < std::tie(labels[b], b);
    });
    std::vector<uint32_t> found;
    for (size_t i = 1; i < order.size(); ++i) {
      if (labels[order[i - 1]] != labels[order[i]]) continue;
      if (found.empty() || found.back() != order[i - 1]) found.push_back(order[i - 1]);
      found.push_back(order[i]);
    }
    return found;
  };
  const std::vector<uint32_t> clashes = clashing();
  if (clashes.empty()) return std::nullopt;
  for (const uint32_t at : clashes) {
    if (original(at) == labels[at]) continue;
    labels[at] += "-" + short_hash(scramble(hash_text(original(at))));
  }
  const std::vector<uint32_t> repeated = clashing();
  return repeated.empty() ? std::nullopt : std::optional<size_t>(repeated[1]);
}

}  // namespace

Strings row_labels(const std::vector<Parameter>& parameters, size_t first) {
  const auto for_row = [&](size_t row, const auto& show) {
    std::string text;
    for (size_t i = first; i < parameters.size(); ++i) {
      text += cat("/", parameters[i].name, "=", show(parameters[i].cells[row]));
    }
    return text;
  };
  const auto as_typed = [](const Cell& cell) {
    return cell.value.has_items() ? cat("(", cell.text, ")") : cell.text;
  };
  Strings labels(parameters[first].cells.size());
  for (size_t row = 0; row < labels.size(); ++row) labels[row] = for_row(row, value_label);
  const auto repeated = disambiguate(labels, [&](size_t row) { return for_row(row, as_typed); });
  if (!repeated) return labels;

  Strings values;
  for (size_t i = first; i < parameters.size(); ++i) {
    values.push_back(as_typed(parameters[i].cells[*repeated]));
  }
  throw Error(
      cat(values.size() == 1 ? "the value " : "the row ", quote(join(values, " ")), " is repeated"),
      "remove one, or its cases would run twice under one name");
}

Strings harness_labels(const std::vector<CaseId>& ids) {
  Strings labels;
  for (const CaseId& id : ids) labels.push_back("/" + safe_text(id));
  disambiguate(labels, [&](size_t row) { return "/" + ids[row]; });
  return labels;
}

std::string twin_name(const std::string& name, size_t twin) {
  return cat(name, " (", twin, ")");
}

bool is_twin_name(std::string_view name, const std::string& test) {
  return strip_prefix(name, test) &&
         (name.empty() || (strip_prefix(name, " (") && strip_suffix(name, ")") && is_digits(name)));
}

void label_matrices(std::vector<Matrix>& matrices, const Strings& other_tests) {
  Strings labels;
  for (const Matrix& matrix : matrices) labels.push_back(safe_text(matrix.name));
  disambiguate(labels, [&](size_t at) { return matrices[at].name; });

  Strings names = other_tests;
  for (size_t i = 0; i < matrices.size(); ++i) {
    if (!matrices[i].adopted) names.push_back(labels[i]);
  }
  std::sort(names.begin(), names.end());
  for (size_t i = 0; i < matrices.size(); ++i) {
    Matrix& matrix = matrices[i];
    if (matrix.adopted) continue;
    matrix.label = labels[i];
    const bool single = matrix.parameters.empty();
    std::string start = single ? matrix.label : matrix.label + "/";
    if (!single && matrix.axes[0].names_parameters) start += matrix.parameters[0].name + "=";
    // CTest takes a test named PROPERTIES for the keyword, and drops its properties.
    if (starts_with(start, kOwnTestPrefix) || start == "PROPERTIES") {
      throw Error(matrix.place, cat("the name ", quote(matrix.name), " is reserved"),
                  "choose another");
    }
    auto other = std::lower_bound(names.begin(), names.end(), start);
    if (single) ++other;
    if (other != names.end() && (single ? *other == start : starts_with(*other, start))) {
      throw Error(matrix.place, cat("another test is named ", quote(*other)),
                  "rename one of them: CTest would mix up their properties");
    }
  }
}

}  // namespace gpu_sharding
