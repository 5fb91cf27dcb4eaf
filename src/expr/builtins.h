#pragma once

#include "expr/bindings.h"

namespace gpu_sharding {

/// A function, a constant or a device fact.
struct Builtin {
  struct Arity {
    size_t least;
    size_t most;
  };

  std::string name;
  std::optional<Arity> arity;  ///< It is absent if the name is used without brackets.
  std::function<Value(const Value::Items&, const Bindings&)> apply;
};

const std::vector<Builtin>& builtins();

}  // namespace gpu_sharding
