#include "discover/json_rows.h"

#include "base/error.h"
#include "base/json.h"
#include "base/number.h"
#include "expr/literal.h"

namespace gpu_sharding {
namespace {

Cell cell_of(const Json& json) {
  if (json.is_object())
    throw Error(cat(json.dump(), " cannot be a value"), "use an array for a tuple");
  if (json.is_string()) return parse_cell(json.string());
  if (!json.is_array()) return parse_cell(json.is_null() ? "none" : json.dump());
  Value::Items items;
  Strings texts;
  for (const Json& item : json.array()) {
    const Cell cell = cell_of(item);
    items.push_back(cell.value);
    texts.push_back(cell.value.has_items() ? cat("(", cell.text, ")") : cell.text);
  }
  return {Value::of_tuple(items), join(texts, ",")};
}

class RowReader {
 public:
  explicit RowReader(const Strings& names) : table_{names, {}}, names_given_(!names.empty()) {}

  void add(const char* unit, size_t number, const std::function<Json()>& row) {
    try {
      add(row());
    } catch (Error& error) {
      error.message = cat(unit, " ", number, ": ", error.message);
      throw;
    }
  }

  Table table() const { return table_; }

 private:
  void add(const Json& row) {
    const size_t width = table_.names.size();
    if (row.is_object() || !names_given_) return add_object(row.object());
    if (width == 1) {
      table_.cells.push_back(
          cell_of(row.is_array() && row.array().size() == 1 ? row.array()[0] : row));
      return;
    }
    if (row.array().size() != width) {
      throw Error(cat("it has ", count_of(row.array().size(), "value")),
                  "it needs one for each of " + join(table_.names, ", "));
    }
    for (const Json& value : row.array()) table_.cells.push_back(cell_of(value));
  }

  void add_object(const Json::Object& members) {
    const bool first = table_.names.empty();
    for (const auto& [key, value] : members) {
      if (first) table_.names.push_back(key);
      if (!names_given_ && !has(table_.names, key)) {
        throw Error(cat("the first row has no ", quote(key)),
                    "give every row the same keys, or name the wanted ones before FILE");
      }
    }
    for (const std::string& name : table_.names) {
      const auto found = std::find_if(members.begin(), members.end(),
                                      [&](const auto& member) { return member.first == name; });
      if (found == members.end()) throw Error(cat(name, " has no value"), "give it one, or null");
      table_.cells.push_back(cell_of(found->second));
    }
  }

  Table table_;
  bool names_given_;  ///< Whether the caller gave the names.
};

const Json::Array& rows_of(const Json& document) {
  if (!document.is_object()) return document.array();
  std::vector<const Json*> arrays;
  for (const auto& [key, value] : document.object()) {
    if (value.is_array()) arrays.push_back(&value);
  }
  if (arrays.size() != 1)
    throw Error("it is not clear where the rows are", "write an array with an object for each row");
  return arrays[0]->array();
}

}  // namespace

Table parse_json_rows(std::string_view text, const Strings& names) {
  const Json document = Json::parse(text);
  RowReader reader(names);
  size_t number = 0;
  for (const Json& row : rows_of(document)) reader.add("row", ++number, [&] { return row; });
  return reader.table();
}

Table parse_json_lines(std::string_view text, const Strings& names) {
  RowReader reader(names);
  size_t number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++number;
    if (!trim(line).empty()) reader.add("line", number, [&] { return Json::parse(line); });
  }
  return reader.table();
}

}  // namespace gpu_sharding
