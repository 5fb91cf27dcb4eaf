#pragma once

#include <utility>
#include <variant>

#include "base/text.h"

namespace gpu_sharding {

/// A JSON document whose objects keep their order, and whose accessors throw an `Error` that says
/// what was expected. nlohmann/json reads and escapes it from one file, because every file that
/// includes that library adds seconds to a user's first configure.
class Json {
 public:
  using Array = std::vector<Json>;
  using Object = std::vector<std::pair<std::string, Json>>;

  // NOLINTBEGIN(google-explicit-constructor): documents are written as nested literals.
  Json() = default;
  Json(bool value) : data_(value) {}
  Json(double value) : data_(value) {}
  Json(const char* value) : data_(std::string(value)) {}
  Json(std::string value) : data_(std::move(value)) {}
  Json(Array value) : data_(std::move(value)) {}
  Json(Object value) : data_(std::move(value)) {}
  Json(const Strings& values) : data_(Array(values.begin(), values.end())) {}
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  Json(Integer value) : data_(static_cast<int64_t>(value)) {}
  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
  // NOLINTEND(google-explicit-constructor)

  /// What `parse` does with an object that has a key more than once.
  enum class RepeatedKeys {
    Refuse,
    Keep,  ///< Every member is kept, in order, and `find` returns the first.
  };

  enum class Comments { Refuse, Skip };

  /// Throws if the text is not JSON, or if it is nested more than 200 deep.
  static Json parse(std::string_view text, RepeatedKeys repeated_keys = RepeatedKeys::Refuse,
                    Comments comments = Comments::Refuse);

  /// Returns the document on one line. Bytes that are not UTF-8 become U+FFFD.
  std::string dump() const;
  /// Returns the document indented, with a final newline.
  std::string pretty() const;

  bool is_null() const { return data_.index() == 0; }
  bool is_string() const { return std::holds_alternative<std::string>(data_); }
  bool is_array() const { return std::holds_alternative<Array>(data_); }
  bool is_object() const { return std::holds_alternative<Object>(data_); }
  bool boolean() const;
  int64_t integer() const;
  double number() const;
  const std::string& string() const;
  const Array& array() const;
  const Object& object() const;
  Strings strings() const;

  /// Returns the member of an object, or null if the member is absent or is JSON's `null`.
  const Json* find(std::string_view key) const;
  /// Does the same, but throws instead of returning null.
  const Json& at(std::string_view key) const;
  std::optional<std::string> find_string(std::string_view key) const;

 private:
  template <class T>
  const T& expect(std::string_view description) const;
  void write(std::string& out, const std::optional<std::string>& indent) const;

  std::variant<std::monostate, bool, int64_t, double, std::string, Array, Object> data_;
};

}  // namespace gpu_sharding
