#include "discover/sheet_rows.h"

namespace gpu_sharding {
namespace {

class RowSplitter {
 public:
  RowSplitter(std::string_view text, char separator) : rest_(text), enders_{separator, '\n'} {}

  SheetRows rows() {
    SheetRows found;
    for (bool gap = false; !rest_.empty(); ++line_) {
      SheetRow row{line_, {}, gap};
      if (starts_with(rest_, "# ") || starts_with(rest_, "sep=")) take_until("\n");
      row.starts_with_hash = starts_with(rest_, "#");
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

  std::string field(const SheetRow& row) {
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

}  // namespace

size_t SheetRow::filled() const {
  return fields.size() - static_cast<size_t>(std::count(fields.begin(), fields.end(), ""));
}

bool SheetRow::is_names() const {
  return has_only(fields, [](const std::string& f) { return f.empty() || is_identifier(f); });
}

Error SheetRow::error(const std::string& message, std::string hint) const {
  return Error(cat("row ", line, ": ", message), std::move(hint));
}

SheetRows split_rows(std::string_view text, char separator) {
  return RowSplitter(text, separator).rows();
}

}  // namespace gpu_sharding
