#include "discover/csv.h"

#include <map>

#include "base/error.h"
#include "base/number.h"
#include "discover/sheet_value.h"

namespace gpu_sharding {
namespace {

// The reader works in three steps. `find_separator` tries each separator on the whole text.
// `RowSplitter` cuts the text into rows and fields. `find_header` then passes over any title, and
// the rows below the header become the table. Where a guess could lose a row in silence, the reader
// throws instead.

struct Row {
  size_t line = 0;
  Strings fields;
  bool after_gap = false;  ///< Whether an empty row is right above it.

  size_t filled() const {
    return fields.size() - static_cast<size_t>(std::count(fields.begin(), fields.end(), ""));
  }
  bool is_names() const {
    return std::all_of(fields.begin(), fields.end(),
                       [](const std::string& f) { return f.empty() || is_identifier(f); });
  }
  Error error(const std::string& message, std::string hint) const {
    return Error(cat("row ", line, ": ", message), std::move(hint));
  }
};

/// Splits text into rows of trimmed fields, with the quoting of RFC 4180: a quoted field may hold
/// separators and newlines, and a quote in it is written twice. A line that starts with `# `, and
/// Excel's `sep=` line, count as empty.
class RowSplitter {
 public:
  RowSplitter(std::string_view text, char separator) : rest_(text), enders_{separator, '\n'} {}

  /// Returns the rows, without empty rows and comments.
  std::vector<Row> rows() {
    std::vector<Row> found;
    for (bool gap = false; !rest_.empty(); ++line_) {
      Row row{line_, {}, gap};
      if (starts_with(rest_, "# ") || starts_with(rest_, "sep=")) take_until("\n");
      do {
        row.fields.push_back(field(row));
      } while (strip_prefix(rest_, enders_.substr(0, 1)));
      strip_prefix(rest_, "\n");
      gap = row.filled() == 0;
      if (!gap) found.push_back(std::move(row));
    }
    return found;
  }

 private:
  std::string_view take_until(std::string_view enders) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(enders));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string field(const Row& row) {
    while (strip_prefix(rest_, " ")) {
    }
    if (!strip_prefix(rest_, "\"")) return std::string(trim(take_until(enders_)));
    std::string text;
    for (;; text += '"') {
      text += take_until("\"");
      if (!strip_prefix(rest_, "\""))
        throw row.error("a quote is not closed", "inside quotes, write a quote twice");
      if (!strip_prefix(rest_, "\"")) break;
    }
    line_ += static_cast<size_t>(std::count(text.begin(), text.end(), '\n'));
    if (!trim(take_until(enders_)).empty())
      throw row.error("there is text after a closing quote", "inside quotes, write a quote twice");
    return std::string(trim(text));
  }

  std::string_view rest_;
  std::string enders_;
  size_t line_ = 1;
};

/// Returns the most common number of filled fields in a row. In a tie, the number that reached that
/// count last wins.
size_t usual_width(const std::vector<Row>& rows) {
  std::map<size_t, size_t> counts;
  size_t usual = 0;
  for (const Row& row : rows) {
    if (++counts[row.filled()] >= counts[usual]) usual = row.filled();
  }
  return usual;
}

/// Returns the position of the header, which is the first row that is not a title. A row is passed
/// over only if it cannot be data: it is narrower than the table, is set apart by an empty row, or
/// is prose above a single column. Throws if the header has no valid names, or if two rows could
/// each be the header.
size_t find_header(const std::vector<Row>& rows) {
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

void add_row(Table& table, const Row& header, Row row, char separator) {
  if (row.fields == header.fields) throw row.error("the header is repeated", "remove the row");
  row.fields.resize(std::max(row.fields.size(), header.fields.size()));
  for (size_t column = 0; column < row.fields.size(); ++column) {
    const std::string& field = row.fields[column];
    const std::string name = column < header.fields.size() ? header.fields[column] : "";
    if (name.empty() && field.empty()) continue;
    if (name.empty()) {
      throw row.error(cat(quote(field), " is in a column without a name"),
                      "put quotes around a value that holds the separator, as a tuple does");
    }
    if (field.empty()) throw row.error(cat(name, " has no value"), "give it one, or write none");
    try {
      table.cells.push_back(sheet_value(field, separator));
    } catch (const Error& error) {
      throw row.error(cat(name, ": ", error.message), error.hint);
    }
  }
}

Table read_table(const std::vector<Row>& rows, char separator) {
  const size_t at = find_header(rows);
  Table table;
  for (const std::string& name : rows[at].fields) {
    if (has(table.names, name))
      throw rows[at].error(cat("two columns are named ", quote(name)), "rename one");
    if (!name.empty()) table.names.push_back(name);
  }
  for (size_t row = at + 1; row < rows.size(); ++row)
    add_row(table, rows[at], rows[row], separator);
  return table;
}

/// Guesses the separator by splitting the text with each candidate. One that gives a row of names
/// as wide as the table beats one that does not, and then the wider table wins. If none gives two
/// columns, the result only decides how `sheet_value` reads a comma in a number.
char find_separator(std::string_view text) {
  char best = contains(text, ";") || contains(text, "\t") ? ';' : ',';
  std::pair<bool, size_t> best_score = {false, 1};
  for (const char separator : {',', ';', '\t', '|'}) {
    try {
      const std::vector<Row> rows = RowSplitter(text, separator).rows();
      const size_t width = usual_width(rows);
      const bool headed = std::any_of(rows.begin(), rows.end(), [&](const Row& row) {
        return row.is_names() && row.filled() >= std::max<size_t>(width, 2);
      });
      if (std::pair(headed, width) <= best_score) continue;
      best_score = {headed, width};
      best = separator;
    } catch (const Error&) {
      continue;  // With the wrong separator, quotes seem misplaced.
    }
  }
  return best;
}

}  // namespace

Table parse_csv(std::string_view text) {
  std::string plain = replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
  for (const char* no_break_space : {"\u00a0", "\u202f"})
    plain = replace_all(plain, no_break_space, " ");
  const char separator = find_separator(plain);
  return read_table(RowSplitter(plain, separator).rows(), separator);
}

}  // namespace gpu_sharding
