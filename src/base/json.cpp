#include "base/json.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/number.h"

namespace gpu_sharding {
namespace {

Json convert(const nlohmann::ordered_json& source, int depth) {
  constexpr int kDeepest = 200;
  if (depth > kDeepest) throw Error(cat("JSON is nested more than ", kDeepest, " deep"));
  if (source.is_boolean()) return source.get<bool>();
  if (source.is_number_unsigned() && source.get<uint64_t>() > uint64_t{INT64_MAX}) {
    return std::to_string(source.get<uint64_t>());  // A float would lose digits.
  }
  if (source.is_number_integer()) return source.get<int64_t>();
  if (source.is_number()) return source.get<double>();
  if (source.is_string()) return source.get<std::string>();
  if (source.is_array()) {
    Json::Array items;
    for (const auto& item : source) items.push_back(convert(item, depth + 1));
    return items;
  }
  if (source.is_object()) {
    Json::Object members;
    for (auto member = source.begin(); member != source.end(); ++member) {
      members.emplace_back(member.key(), convert(member.value(), depth + 1));
    }
    return members;
  }
  return {};
}

std::string json_string(const std::string& text) {
  if (has_only_word_characters_or(text, " ./=,:-")) return cat("\"", text, "\"");
  return nlohmann::ordered_json(text).dump(-1, ' ', false,
                                           nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace

Json Json::parse(std::string_view text) {
  try {
    return convert(nlohmann::ordered_json::parse(text.begin(), text.end()), 0);
  } catch (const nlohmann::ordered_json::exception& error) {
    const std::string_view detail = error.what();
    throw Error(cat("not valid JSON: ", detail.substr(detail.find(' ') + 1)));
  }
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
