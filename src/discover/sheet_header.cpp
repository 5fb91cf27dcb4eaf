#include "discover/sheet_header.h"

#include <map>
#include <set>
#include <tuple>

#include "base/number.h"
#include "base/suggest.h"

namespace gpu_sharding {
namespace {

/// Returns the most common number of filled fields in a row. In a tie, the number that reached that
/// count last wins.
size_t usual_width(const SheetRows& rows) {
  std::map<size_t, size_t> counts;
  size_t usual = 0;
  for (const SheetRow& row : rows) {
    if (++counts[row.filled()] >= counts[usual]) usual = row.filled();
  }
  return usual;
}

/// Returns the position of the header, which is the first row that is not a title. A row is passed
/// over only if it cannot be data: it is narrower than the table, is set apart by an empty row, or
/// is prose above a single column. Throws if the header has no valid names, or if two rows could
/// each be the header.
size_t guess_header(const SheetRows& rows) {
  const size_t width = usual_width(rows);
  for (size_t at = 0; at < rows.size(); ++at) {
    const bool set_apart =
        at + 2 < rows.size() && rows[at + 1].after_gap && !rows[at + 2].after_gap;
    const bool prose = width == 1 && contains(join(rows[at].fields, ""), " ");
    const bool names_follow = at + 1 < rows.size() && rows[at + 1].is_names();
    // Names that are too few are a header with a mistake, unless a real header follows them.
    const bool lone = rows[at].filled() == 1 || !rows[at].is_names() || set_apart;
    const bool title = rows[at].filled() < width && lone &&
                       (names_follow || !rows[at].is_names() ||
                        (at + 1 < rows.size() && rows[at + 1].filled() < width));
    if (title || (set_apart && names_follow && !rows[at].is_names()) || prose) continue;
    if (!rows[at].is_names()) {
      throw rows[at].error(
          cat(quote(join(rows[at].fields, ", ")), " cannot be the parameters' names"),
          "put a header above the values, with names of letters, digits and '_'");
    }
    if (names_follow && rows[at].filled() == width && rows[at + 1].filled() == width &&
        at + 2 < rows.size() &&
        (set_apart || (width == 1 && parse_float(join(rows[at + 2].fields, ""))))) {
      throw rows[at].error("this could be a title or the header",
                           "remove the title, or the empty row under the header");
    }
    return at;
  }
  throw Error("it has no header",
              "the first row names the parameters, separated by commas, semicolons or tabs");
}

/// Returns the position of the name among the row's fields, preferring one in the same letter case.
std::optional<size_t> column_named(const SheetRow& row, const std::string& name) {
  const Strings& fields = row.fields;
  auto found = std::find(fields.begin(), fields.end(), name);
  if (found == fields.end()) {
    found = std::find_if(fields.begin(), fields.end(), [&](const std::string& own) {
      return own.size() == name.size() && lower(own) == lower(name);
    });
  }
  if (found == fields.end()) return std::nullopt;
  return static_cast<size_t>(found - fields.begin());
}

struct NamingRow {
  size_t position = 0;
  size_t names = 0;  ///< How many of the wanted names it has.
};

/// Returns the first row with the most of the names. A lone name that a wider row repeats right
/// below it is a title.
NamingRow best_naming_row(const SheetRows& rows, const Strings& names) {
  NamingRow best;
  for (size_t at = 0; at < rows.size() && (best.names < names.size() || at == best.position + 1);
       ++at) {
    const auto count = count_where(
        names, [&](const std::string& name) { return column_named(rows[at], name).has_value(); });
    const bool after_title = count == best.names && at == best.position + 1 &&
                             rows[at - 1].filled() == 1 && rows[at].filled() > 1;
    if (count > best.names || after_title) best = {at, count};
  }
  return best;
}

/// Throws unless each row above the header is narrower than it, is above an empty row, or is prose
/// above a single column.
void require_only_titles_above(const SheetRows& rows, size_t header) {
  const size_t width = rows[header].filled();
  for (size_t at = 0; at < header; ++at) {
    const SheetRow& row = rows[at];
    const bool set_apart = rows[at + 1].after_gap;
    const bool prose = width == 1 && contains(join(row.fields, ""), " ");
    if (row.filled() < width || set_apart || prose) continue;
    throw row.error("this is above the header, and could be a title or values",
                    "remove it, or start its line with '# '");
  }
}

}  // namespace

// Each candidate splits the text. One that gives a header with more of the names wins, then one
// that gives a row of names as wide as the table, and then the wider table. If none gives two
// columns, the result only decides how a comma in a number is read.
char find_separator(std::string_view text, const Strings& names) {
  char best = contains(text, ";") || contains(text, "\t") ? ';' : ',';
  std::tuple<size_t, bool, size_t> best_score = {0, false, 1};
  for (const char separator : {',', ';', '\t', '|'}) {
    try {
      const SheetRows rows = split_rows(text, separator);
      const NamingRow naming = best_naming_row(rows, names);
      const bool splits_header = naming.names > 0 && rows[naming.position].fields.size() > 1;
      const size_t width = usual_width(rows);
      const bool headed = has_any(rows, [&](const SheetRow& row) {
        return row.is_names() && row.filled() >= std::max<size_t>(width, 2);
      });
      const std::tuple<size_t, bool, size_t> score = {splits_header ? naming.names : 0, headed,
                                                      width};
      if (score <= best_score) continue;
      best_score = score;
      best = separator;
    } catch (const Error&) {
      continue;  // With the wrong separator, quotes seem misplaced.
    }
  }
  return best;
}

size_t find_header(const SheetRows& rows, const Strings& names) {
  const NamingRow naming = best_naming_row(rows, names);
  if (naming.names == 0) return guess_header(rows);
  if (naming.names == names.size()) require_only_titles_above(rows, naming.position);
  return naming.position;
}

std::vector<size_t> find_columns(const SheetRow& header, const Strings& names) {
  const Strings& fields = header.fields;
  std::vector<size_t> columns;
  for (size_t column = 0; names.empty() && column < fields.size(); ++column) {
    if (!fields[column].empty()) columns.push_back(column);
  }
  for (const std::string& name : names) {
    if (const auto column = column_named(header, name)) {
      columns.push_back(*column);
      continue;
    }
    Strings known = fields;
    known.erase(std::remove(known.begin(), known.end(), ""), known.end());
    throw Error(cat("it has no column ", quote(name)), suggest(name, known, "it has"));
  }
  const std::multiset<std::string_view> all(fields.begin(), fields.end());
  for (const size_t column : columns) {
    if (all.count(fields[column]) > 1)
      throw header.error(cat("two columns are named ", quote(fields[column])), "rename one");
  }
  return columns;
}

}  // namespace gpu_sharding
