#include "discover/csv.h"

#include "discover/sheet_header.h"
#include "discover/sheet_value.h"

namespace gpu_sharding {
namespace {

/// Turns the rows below a header into a table. Where a guess could lose or misread a row in
/// silence, it throws instead.
class SheetReader {
 public:
  SheetReader(std::string_view text, const Strings& names)
      : names_(names),
        separator_(find_separator(text, names)),
        rows_(split_rows(text, separator_)) {
    const auto header = rows_.begin() + static_cast<ptrdiff_t>(find_header(rows_, names));
    header_ = *header;
    rows_.erase(rows_.begin(), header + 1);
    columns_ = find_columns(header_, names);
  }

  Table table() const {
    Table table{names_, {}};
    for (size_t i = 0; names_.empty() && i < columns_.size(); ++i)
      table.names.push_back(header_.fields[columns_[i]]);
    const DecimalMark mark = decimal_mark();
    for (const SheetRow& row : rows_) {
      check_shape(row);
      for (const size_t column : columns_) table.cells.push_back(cell(row, column, mark));
    }
    return table;
  }

 private:
  static const std::string& field_of(const SheetRow& row, size_t column) {
    static const std::string absent;
    return column < row.fields.size() ? row.fields[column] : absent;
  }

  DecimalMark decimal_mark() const {
    if (separator_ == ',') return DecimalMark::Point;
    if (separator_ == ';') return DecimalMark::Comma;
    for (const SheetRow& row : rows_) {
      for (const size_t column : columns_) {
        if (has_decimal_comma(field_of(row, column))) return DecimalMark::Comma;
      }
    }
    return DecimalMark::Unknown;
  }

  void check_shape(const SheetRow& row) const {
    if (row.fields == header_.fields) throw row.error("the header is repeated", "remove the row");
    // Under a header such as `#`, the column holds numbers such as `#1`.
    if (row.starts_with_hash && !header_.starts_with_hash && !is_error_cell(row.fields[0])) {
      throw row.error(cat(quote(row.fields[0]), " could be a comment or a value"),
                      "put a space after the # of a comment, or quotes around a value");
    }
    // A field beyond the header's end may have shifted the wanted ones, so it always counts.
    for (size_t column = names_.empty() ? 0 : header_.fields.size(); column < row.fields.size();
         ++column) {
      if (row.fields[column].empty() || !field_of(header_, column).empty()) continue;
      throw row.error(cat(quote(row.fields[column]), " is in a column without a name"),
                      "put quotes around a value that holds the separator, as a tuple does");
    }
  }

  Cell cell(const SheetRow& row, size_t column, DecimalMark mark) const {
    const std::string& name = header_.fields[column];
    const std::string& field = field_of(row, column);
    if (field.empty()) throw row.error(cat(name, " has no value"), "give it one, or write none");
    try {
      return sheet_value(field, mark);
    } catch (const Error& error) {
      throw row.error(cat(name, ": ", error.message), error.hint);
    }
  }

  const Strings& names_;
  char separator_;
  SheetRows rows_;  ///< These rows lie below the header.
  SheetRow header_;
  std::vector<size_t> columns_;  ///< The positions of the wanted columns.
};

}  // namespace

Table parse_csv(std::string_view text, const Strings& names) {
  std::string plain = replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
  for (const char* no_break_space : {"\u00a0", "\u202f"})
    plain = replace_all(plain, no_break_space, " ");
  return SheetReader(plain, names).table();
}

}  // namespace gpu_sharding
