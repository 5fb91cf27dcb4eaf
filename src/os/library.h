#pragma once

#include "base/text.h"

namespace gpu_sharding::os {

/// A shared library, loaded at run time. It is never unloaded, because GPU drivers leave threads
/// behind.
class Library {
 public:
  /// Loads the first of `names` that the system's loader finds.
  explicit Library(const Strings& names);

  bool is_loaded() const { return handle_ != nullptr; }

  /// Returns the loader's message if one of the names exists but could not be loaded.
  const std::optional<std::string>& damage() const { return damage_; }

  /// Calls a C function and returns its status, or nothing if the library lacks it. The arguments
  /// must have exactly the types of its parameters.
  template <class... Arguments>
  std::optional<int> call(const char* name, Arguments... arguments) const {
    auto* const found = function<int(Arguments...)>(name);
    if (found == nullptr) return std::nullopt;
    return found(arguments...);
  }

  /// Returns null if the library lacks the function.
  template <class Signature>
  Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(symbol(name));
  }

 private:
  void* symbol(const char* name) const;

  void* handle_ = nullptr;
  std::optional<std::string> damage_;
};

}  // namespace gpu_sharding::os
