#pragma once

#include <memory>
#include <optional>

namespace gpu_sharding {

/// An optional value that lives on the heap, and so takes only a word where it is absent. It is for
/// rare members of things that exist by the million.
template <class T>
class Boxed {
 public:
  // NOLINTBEGIN(google-explicit-constructor): it stands in for std::optional.
  Boxed() = default;
  Boxed(T value) : value_(std::make_unique<T>(std::move(value))) {}
  Boxed(std::optional<T> value) : Boxed(value ? Boxed(std::move(*value)) : Boxed()) {}
  // NOLINTEND(google-explicit-constructor)
  Boxed(const Boxed& other) : Boxed(other.unboxed()) {}
  Boxed(Boxed&&) noexcept = default;
  Boxed& operator=(Boxed other) noexcept {
    value_.swap(other.value_);
    return *this;
  }

  explicit operator bool() const { return value_ != nullptr; }
  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }
  T value_or(T otherwise) const { return value_ ? *value_ : std::move(otherwise); }
  std::optional<T> unboxed() const { return value_ ? std::optional(*value_) : std::nullopt; }

 private:
  std::unique_ptr<T> value_;
};

}  // namespace gpu_sharding
