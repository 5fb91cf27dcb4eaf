#include "harness/catch2/xml.h"

#include <utility>

namespace gpu_sharding {
namespace {

std::string without_xml_entities(std::string_view written) {
  std::string text(written);
  if (!contains(text, "&")) return text;
  for (const auto& [entity, meaning] :
       {std::pair("&lt;", "<"), {"&gt;", ">"}, {"&quot;", "\""}, {"&amp;", "&"}})
    text = replace_all(text, entity, meaning);
  return text;
}

/// Reads text such as `name key="value"`, or returns nothing if it has another form.
std::optional<XmlElement> parse_xml_element(std::string_view tag) {
  XmlElement element{std::string(tag.substr(0, tag.find(' ')))};
  for (tag = trim(tag.substr(element.name.size())); !tag.empty();) {
    const size_t equals = tag.find("=\"");
    const size_t end = equals == std::string_view::npos ? equals : tag.find('"', equals + 2);
    if (end == std::string_view::npos) return std::nullopt;
    element.attributes.emplace(tag.substr(0, equals),
                               without_xml_entities(tag.substr(equals + 2, end - equals - 2)));
    tag = trim(tag.substr(end + 1));
  }
  return element;
}

}  // namespace

std::string XmlElement::attribute(const std::string& key) const {
  const auto found = attributes.find(key);
  return found == attributes.end() ? "" : found->second;
}

void XmlScanner::read(std::string_view piece, XmlHandler& handler) {
  while (!piece.empty() && !is_malformed_)
    piece.remove_prefix(markup_.empty() ? read_text(piece, handler) : read_markup(piece, handler));
}

/// This and `read_markup` return how many bytes they have taken.
size_t XmlScanner::read_text(std::string_view piece, XmlHandler& handler) {
  const auto is_markup = [](char c) { return c == '<' || c == '&'; };
  const auto size =
      static_cast<size_t>(std::find_if(piece.begin(), piece.end(), is_markup) - piece.begin());
  if (size == 0) {
    markup_ = piece[0];
    return 1;
  }
  if (!path_.empty()) handler.text(path_, piece.substr(0, size));
  return size;
}

size_t XmlScanner::read_markup(std::string_view piece, XmlHandler& handler) {
  // An attribute of the root repeats the command line's filters.
  constexpr size_t kLongestMarkup = 32U << 20U;
  const bool is_entity = markup_[0] == '&';
  size_t size = 0;
  for (; size < piece.size(); ++size) {
    if (!is_entity && piece[size] == '"') is_in_quotes_ = !is_in_quotes_;
    if (!is_in_quotes_ && piece[size] == (is_entity ? ';' : '>')) break;
  }
  markup_ += piece.substr(0, size);
  is_malformed_ = markup_.size() > kLongestMarkup;
  if (size == piece.size() || is_malformed_) return size;
  const std::string markup = std::exchange(markup_, {});
  if (!is_entity) {
    end_tag(std::string_view(markup).substr(1), handler);
  } else if (!path_.empty()) {
    handler.text(path_, without_xml_entities(markup + ";"));
  }
  return size + 1;
}

void XmlScanner::end_tag(std::string_view tag, XmlHandler& handler) {
  constexpr size_t kDeepest = 1000;
  if (starts_with(tag, "?") || starts_with(tag, "!")) return;
  if (strip_prefix(tag, "/")) {
    is_malformed_ = path_.empty() || path_.back().name != tag;
    if (!is_malformed_) close_element(handler);
    return;
  }
  const bool is_empty = strip_suffix(tag, "/");
  auto element = parse_xml_element(tag);
  if (!element || has_closed_root_ || path_.size() == kDeepest) {
    is_malformed_ = true;
    return;
  }
  path_.push_back(std::move(*element));
  handler.open(path_);
  if (is_empty) close_element(handler);
}

void XmlScanner::close_element(XmlHandler& handler) {
  handler.close(path_);
  path_.pop_back();
  has_closed_root_ = path_.empty();
}

}  // namespace gpu_sharding
