#include "expr/template.h"

#include <utility>

#include "expr/evaluate.h"
#include "expr/parse.h"

namespace gpu_sharding {
namespace {

constexpr std::string_view kBraceHint = "for a literal brace, write '{{' or '}}'";

/// Returns the position of the brace that closes the one at `open`, or `npos`. Braces in strings
/// and sets are passed over.
size_t closing_brace(std::string_view text, size_t open) {
  size_t depth = 0;
  for (size_t at = open; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\'' || c == '"') {
      for (++at; at < text.size() && text[at] != c;) at += text[at] == '\\' ? 2 : 1;
    } else if (c == '{') {
      ++depth;
    } else if (c == '}' && --depth == 0) {
      return at;
    }
  }
  return std::string_view::npos;
}

Expression compile_field(const std::string& text, Span field, const Place& place, Scope& scope,
                         const Strings& locals) {
  try {
    return scope.resolve_field(
        parse_expression(text.substr(field.begin, field.end - field.begin), place), locals);
  } catch (Error& error) {
    if (error.place.call == place.call && error.excerpt) {
      const Span inner = error.excerpt->span;
      error.excerpt = Excerpt{text, {field.begin + inner.begin, field.begin + inner.end}};
      if (!starts_with(error.hint, "did you mean")) {
        error.hint += cat(error.hint.empty() ? "" : "; ", kBraceHint);
      }
    }
    throw;
  }
}

}  // namespace

Template::Template(const std::string& text, const Place& place, Scope& scope,
                   const Strings& locals) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool brace = c == '{' || c == '}';
    if (!brace || text[at + 1] == c) {
      plain += c;
      if (brace) ++at;
      continue;
    }
    const size_t close = c == '{' ? closing_brace(text, at) : std::string::npos;
    if (close == std::string::npos) {
      Error error(place, "this brace has no partner", std::string(kBraceHint));
      error.excerpt = Excerpt{text, {at, at + 1}};
      throw Error(error);
    }
    pieces_.emplace_back(std::exchange(plain, {}));
    pieces_.emplace_back(std::make_shared<const Expression>(
        compile_field(text, {at + 1, close}, place, scope, locals)));
    at = close;
  }
  pieces_.emplace_back(std::move(plain));
}

Template Template::literal(std::string text) {
  Template result;
  result.pieces_.emplace_back(std::move(text));
  return result;
}

std::vector<const Expression*> Template::fields() const {
  std::vector<const Expression*> found;
  for (const auto& piece : pieces_) {
    if (const auto* field = std::get_if<std::shared_ptr<const Expression>>(&piece))
      found.push_back(field->get());
  }
  return found;
}

bool Template::any_field(const std::function<bool(const Node&)>& holds) const {
  const std::vector<const Expression*> all = fields();
  return has_any(all, [&](const Expression* field) { return any_node(field->root, holds); });
}

std::string Template::expand(const Bindings& bindings, const Value::Items& locals) const {
  std::string text;
  for (const auto& piece : pieces_) {
    if (const auto* plain = std::get_if<std::string>(&piece)) {
      text += *plain;
      continue;
    }
    const Expression& field = *std::get<std::shared_ptr<const Expression>>(piece);
    // A bare parameter keeps the spelling that was typed, such as 0x10 or 1.50.
    text += field.root.kind == Node::Kind::Parameter ? bindings.cells[field.root.slot]->text
                                                     : evaluate(field, bindings, locals).text();
  }
  return text;
}

}  // namespace gpu_sharding
