#include "declare/parameters.h"

#include <cmath>

#include "base/number.h"
#include "base/suggest.h"
#include "base/unicode.h"
#include "declare/names.h"
#include "expr/literal.h"
#include "expr/parse.h"

namespace gpu_sharding {
namespace {

double count_cells(const Arguments& arguments) {
  const Strings typed = arguments.all("VALUES");
  const Place place = arguments.place("VALUES");
  double count = 0;
  for (size_t i = 0; i < typed.size(); ++i) {
    // CMake hands an unquoted (64,64) over as three arguments.
    if (i + 2 < typed.size() && typed[i] == "(" && contains(typed[i + 1], ",")) {
      throw Error(place, "a tuple must be in double quotes", "write it like \"(64,64)\"");
    }
    const auto range = at_place(place, [&] { return parse_range(typed[i]); });
    const uint64_t further =
        range ? static_cast<uint64_t>(range->last) - static_cast<uint64_t>(range->first) : 0;
    count += 1 + static_cast<double>(further);
  }
  return count;
}

void check_new_name(const Matrix& matrix, const Definitions& derived, const std::string& name,
                    const Place& place) {
  check_identifier(name, place);
  if (derived.count(name) != 0 || matrix.has_parameter(name)) {
    throw Error(place, cat(matrix.name, " already has a parameter ", quote(name)),
                "give all its values in one call, or choose another name");
  }
}

}  // namespace

Strings parameter_names(const Arguments& arguments) {
  return {arguments.positionals().begin() + 1, arguments.positionals().end()};
}

void check_parameter_call(const Arguments& arguments) {
  const Strings forms = {"VALUES", "AS", "FILE", "COMMAND"};
  const bool has_form =
      has_any(forms, [&](const std::string& form) { return arguments.has(form); });
  for (const std::string& name : has_form ? Strings() : parameter_names(arguments)) {
    const auto guess = closest(name, {"VALUES", "FILE", "COMMAND"});
    if (guess)
      throw Error(arguments.place(), cat("unknown keyword ", quote(name)),
                  cat("did you mean ", quote(*guess), "?"));
  }
  arguments.require_one_of(forms);
  if (parameter_names(arguments).empty() && !arguments.has("FILE")) {
    throw Error(arguments.place(), "the first arguments must be a matrix and a parameter's name");
  }
}

double count_rows(const Arguments& arguments) {
  if (arguments.has("AS")) return 1;
  const Strings names = parameter_names(arguments);
  const double cells = count_cells(arguments);
  const auto left_over = static_cast<size_t>(std::fmod(cells, static_cast<double>(names.size())));
  if (left_over != 0) {
    throw Error(arguments.place("VALUES"),
                cat("the last row is short: it has ", count_of(left_over, "value"), " for ",
                    names.size(), " parameters"),
                cat("each row needs a value for each of ", join(names, ", ")));
  }
  return cells / static_cast<double>(names.size());
}

std::vector<Cell> read_cells(const Arguments& arguments) {
  const Place place = arguments.place("VALUES");
  const double count = count_cells(arguments);
  if (count > 10.0 * kMostCases)
    throw Error(place,
                cat("there are too many values: the limit is ", with_commas(10 * kMostCases)));
  std::vector<Cell> cells;
  cells.reserve(static_cast<size_t>(count));
  for (const std::string& typed : arguments.all("VALUES")) {
    const auto range = parse_range(typed);
    if (!range) {
      cells.push_back(at_place(place, [&] { return parse_cell(typed); }));
      continue;
    }
    for (int64_t number = range->first;; ++number) {
      cells.push_back({Value::of_integer(number), cat(number)});
      if (number == range->last) break;
    }
  }
  return cells;
}

void add_columns(Matrix& matrix, const Definitions& derived, Table table, const Place& place) {
  const size_t first = matrix.parameters.size();
  for (const std::string& name : table.names) {
    check_new_name(matrix, derived, name, place);
    matrix.parameters.push_back({name, matrix.axes.size(), {}});
  }
  if (table.names.size() == 1) {
    matrix.parameters.back().cells = std::move(table.cells);
    return;
  }
  for (size_t i = 0; i < table.cells.size(); ++i) {
    matrix.parameters[first + i % table.names.size()].cells.push_back(std::move(table.cells[i]));
  }
}

void add_axis(Matrix& matrix, const Definitions& derived, Table table, const Place& place) {
  const size_t first = matrix.parameters.size();
  add_columns(matrix, derived, std::move(table), place);
  matrix.axes.push_back(
      {place, at_place(place, [&] { return row_labels(matrix.parameters, first); })});
}

void add_parameters(Matrix& matrix, Definitions& derived, const Arguments& arguments) {
  const Strings names = parameter_names(arguments);
  const auto text = arguments.one("AS");
  if (!text)
    return add_axis(matrix, derived, {names, read_cells(arguments)}, arguments.place("VALUES"));
  if (names.size() > 1) throw Error(arguments.place(), "AS defines one parameter at a time");
  check_new_name(matrix, derived, names[0], arguments.place());
  derived.emplace(names[0], Definition{{}, parse_expression(*text, arguments.place("AS"))});
}

void require_parameter(const Matrix& matrix, const std::string& name, const Place& place) {
  Strings known;
  for (const Parameter& parameter : matrix.parameters) known.push_back(parameter.name);
  for (const auto& [derived, expression] : matrix.derived) known.push_back(derived);
  if (has(known, name)) return;
  throw Error(place, cat("unknown parameter ", quote(name)),
              suggest(name, known, matrix.name + " has"));
}

void lint_values(const Arguments& arguments, std::vector<Error>& warnings) {
  const Strings values = arguments.all("VALUES");
  for (const std::string& typed : values) {
    if (const auto ascii = number_in_disguise(typed)) {
      warnings.emplace_back(
          arguments.place("VALUES"),
          cat(quote(typed), " is a string, because its digits or signs are not ASCII"),
          "write " + *ascii);
      return;
    }
    const bool is_list =
        values.size() == 1 && contains(typed, ";") && is_digits(replace_all(typed, ";", ""));
    const bool has_comma = ends_with(typed, ",") && is_digits(typed.substr(0, typed.size() - 1));
    if (!is_list && !has_comma) continue;
    warnings.emplace_back(arguments.place("VALUES"),
                          cat(quote(typed), " is one value, and a string"),
                          "separate values with spaces, and put no quotes around a list variable");
    return;
  }
}

AxisRows rows_with_values(const Parameter& parameter, const Arguments& arguments,
                          std::vector<Error>* unknown) {
  AxisRows rows{parameter.axis, std::vector<bool>(parameter.cells.size())};
  for (const std::string& typed : arguments.all("VALUES")) {
    const auto range = parse_range(typed);
    const Value wanted = parse_cell(typed).value;
    const auto is_wanted = [&](const Value& value) {
      if (!range) return value == wanted;
      return value.is_whole() && value.whole() >= range->first && value.whole() <= range->last;
    };
    // The values 1.1 and 1.10 are equal, so a value that is spelt as it was typed is preferred.
    const bool spelt_same =
        has_any(parameter.cells, [&](const Cell& cell) { return cell.text == typed; });
    bool found = false;
    for (size_t row = 0; row < parameter.cells.size(); ++row) {
      const Cell& cell = parameter.cells[row];
      if (spelt_same ? cell.text == typed : is_wanted(cell.value)) rows.marked[row] = found = true;
    }
    if (found || parameter.cells.empty()) continue;
    Strings values;
    for (const Cell& cell : parameter.cells) {
      values.push_back(cell.value.has_items() ? cell.value.source() : cell.text);
    }
    values.erase(std::unique(values.begin(), values.end()), values.end());
    Error error(arguments.place("VALUES"), cat(parameter.name, " has no value ", quote(typed)),
                suggest(typed, values, parameter.name + " has"));
    if (unknown == nullptr) throw Error(error);
    unknown->push_back(std::move(error));
  }
  return rows;
}

void rank_rows(Axis& axis) {
  // With its length before it, a longer number sorts after a shorter one.
  std::vector<std::pair<std::string, uint32_t>> keys;
  for (const std::string& label : axis.labels) {
    std::string key;
    for (size_t at = 0; at < label.size(); ++at) {
      if (is_digit(label[at]) && (at == 0 || !is_digit(label[at - 1]))) {
        const size_t end = std::min(label.find_first_not_of("0123456789", at), label.size());
        key += {'0', static_cast<char>(std::min<size_t>(end - at, 127))};
      }
      key += label[at];
    }
    keys.emplace_back(std::move(key), keys.size());
  }
  if (std::is_sorted(keys.begin(), keys.end())) return;
  std::sort(keys.begin(), keys.end());
  axis.ranks.resize(keys.size());
  for (uint32_t rank = 0; rank < keys.size(); ++rank) axis.ranks[keys[rank].second] = rank;
}

}  // namespace gpu_sharding
