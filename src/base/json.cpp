#include "base/json.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/number.h"

namespace gpu_sharding {
namespace {

/// Returns a key that several members have, if there is one.
std::optional<std::string_view> find_repeated_key(const Json::Object& members) {
  // Up to this size, comparing every pair is quicker than sorting.
  constexpr size_t kSmallObject = 16;
  if (members.size() <= kSmallObject) {
    for (size_t later = 1; later < members.size(); ++later) {
      for (size_t earlier = 0; earlier < later; ++earlier) {
        if (members[earlier].first == members[later].first) return members[later].first;
      }
    }
    return std::nullopt;
  }
  std::vector<std::string_view> keys;
  keys.reserve(members.size());
  for (const auto& member : members) keys.emplace_back(member.first);
  std::sort(keys.begin(), keys.end());
  const auto repeated = std::adjacent_find(keys.begin(), keys.end());
  return repeated == keys.end() ? std::nullopt : std::optional(*repeated);
}

/// Builds a document from the events of nlohmann's SAX parser, which does not recurse. Finished
/// values wait on a stack until their array or object ends, so each container is allocated once, at
/// its final size.
class JsonBuilder {
 public:
  explicit JsonBuilder(Json::RepeatedKeys repeated_keys) : repeated_keys_(repeated_keys) {}

  Json take_document() { return std::move(values_.back()); }

  bool null() { return add(Json()); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(int64_t value) { return add(value); }
  bool number_unsigned(uint64_t value) {
    // A float would lose digits.
    return value > uint64_t{INT64_MAX} ? add(std::to_string(value)) : add(value);
  }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(const std::string& value) { return add(value); }
  static bool binary(const nlohmann::json::binary_t& /*value*/) { return false; }

  bool start_array(size_t /*size*/) { return open(); }
  bool end_array() {
    const auto first = values_.end() - close();
    Json::Array items(std::make_move_iterator(first), std::make_move_iterator(values_.end()));
    values_.erase(first, values_.end());
    return add(std::move(items));
  }

  bool start_object(size_t /*size*/) { return open(); }
  bool key(const std::string& name) {
    keys_.push_back(name);
    return true;
  }
  bool end_object() {
    const ptrdiff_t size = close();
    Json::Object members;
    members.reserve(static_cast<size_t>(size));
    for (ptrdiff_t left = size; left > 0; --left)
      members.emplace_back(std::move(*(keys_.end() - left)), std::move(*(values_.end() - left)));
    keys_.erase(keys_.end() - size, keys_.end());
    values_.erase(values_.end() - size, values_.end());
    if (repeated_keys_ == Json::RepeatedKeys::Refuse) {
      if (const auto name = find_repeated_key(members))
        throw Error(cat("an object has the key \"", *name, "\" twice"), "remove one");
    }
    return add(std::move(members));
  }

  static bool parse_error(size_t /*position*/, const std::string& /*token*/,
                          const nlohmann::json::exception& error) {
    // The library's message starts with an id, and quotes the last token, which can be of any size.
    constexpr size_t kLongestDetail = 400;
    const std::string_view detail = error.what();
    throw Error(cat("not valid JSON: ", detail.substr(detail.find(' ') + 1, kLongestDetail)));
  }

 private:
  template <class Item>
  bool add(Item&& value) {
    values_.emplace_back(std::forward<Item>(value));
    return true;
  }

  bool open() {
    // Copying, writing and destroying a document all recurse.
    constexpr size_t kDeepest = 200;
    if (starts_.size() == kDeepest)
      throw Error(cat("JSON is nested more than ", kDeepest, " deep"));
    starts_.push_back(values_.size());
    return true;
  }

  /// Ends the innermost container, and returns how many values it has.
  ptrdiff_t close() {
    const size_t size = values_.size() - starts_.back();
    starts_.pop_back();
    return static_cast<ptrdiff_t>(size);
  }

  Json::RepeatedKeys repeated_keys_;
  Json::Array values_;
  Strings keys_;
  std::vector<size_t> starts_;  ///< Where the values of each open container begin.
};

std::string json_string(const std::string& text) {
  if (has_only_word_characters_or(text, " ./=,:-")) return cat("\"", text, "\"");
  std::string escaped =
      nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  // The library leaves DEL and the C1 controls as they are. `printable` spells the latter as JSON
  // does.
  if (!contains(escaped, "\x7f") && !contains(escaped, "\xc2")) return escaped;
  return printable(replace_all(escaped, "\x7f", "\\u007f"));
}

}  // namespace

Json Json::parse(std::string_view text, RepeatedKeys repeated_keys, Comments comments) {
  JsonBuilder builder(repeated_keys);
  nlohmann::json::sax_parse(text.begin(), text.end(), &builder,
                            nlohmann::json::input_format_t::json, /*strict=*/true,
                            comments == Comments::Skip);
  return builder.take_document();
}

std::string Json::dump() const {
  std::string out;
  write(out, std::nullopt);
  return out;
}

std::string Json::pretty() const {
  std::string out;
  write(out, "\n");
  return out + "\n";
}

void Json::write(std::string& out, const std::optional<std::string>& indent) const {
  const auto deeper = indent ? std::optional(*indent + "  ") : std::nullopt;
  const auto write_each = [&](const auto& items, const char* brackets, const auto& write_one) {
    out += brackets[0];
    for (const auto& item : items) {
      if (&item != items.data()) out += indent ? "," : ", ";
      out += deeper.value_or("");
      write_one(item);
    }
    if (!items.empty()) out += indent.value_or("");
    out += brackets[1];
  };
  if (const auto* items = std::get_if<Array>(&data_)) {
    write_each(*items, "[]", [&](const Json& item) { item.write(out, deeper); });
  } else if (const auto* members = std::get_if<Object>(&data_)) {
    write_each(*members, "{}", [&](const Object::value_type& member) {
      out += json_string(member.first) + ": ";
      member.second.write(out, deeper);
    });
  } else if (const auto* text = std::get_if<std::string>(&data_)) {
    out += json_string(*text);
  } else if (const auto* real = std::get_if<double>(&data_)) {
    out += format_float(*real);
  } else if (const auto* whole = std::get_if<int64_t>(&data_)) {
    append_number(out, *whole);
  } else if (const auto* flag = std::get_if<bool>(&data_)) {
    out += *flag ? "true" : "false";
  } else {
    out += "null";
  }
}

template <class T>
const T& Json::expect(std::string_view description) const {
  if (const T* value = std::get_if<T>(&data_)) return *value;
  throw Error(cat("expected ", description, ", found ", dump().substr(0, 60)));
}

bool Json::boolean() const {
  return expect<bool>("true or false");
}

int64_t Json::integer() const {
  return expect<int64_t>("a whole number");
}

double Json::number() const {
  if (const auto* whole = std::get_if<int64_t>(&data_)) return static_cast<double>(*whole);
  return expect<double>("a number");
}

const std::string& Json::string() const {
  return expect<std::string>("a string");
}

const Json::Array& Json::array() const {
  return expect<Array>("an array");
}

const Json::Object& Json::object() const {
  return expect<Object>("an object");
}

Strings Json::strings() const {
  Strings texts;
  for (const Json& item : array()) texts.push_back(item.string());
  return texts;
}

std::optional<std::string> Json::find_string(std::string_view key) const {
  const Json* value = find(key);
  return value == nullptr ? std::nullopt : std::optional(value->string());
}

const Json* Json::find(std::string_view key) const {
  for (const auto& [name, value] : object()) {
    if (name == key) return value.is_null() ? nullptr : &value;
  }
  return nullptr;
}

const Json& Json::at(std::string_view key) const {
  if (const Json* value = find(key)) return *value;
  throw Error(cat("\"", key, "\" is missing"));
}

}  // namespace gpu_sharding
