#include "job/environment_modification.h"

#include <map>

#include "base/error.h"

namespace gpu_sharding {

Strings modified_environment(const Strings& items, const VariableReader& inherited) {
  const std::map<std::string_view, std::string_view> separators = {
      {"string", ""}, {"path_list", ":"}, {"cmake_list", ";"}};
  std::map<std::string, std::optional<std::string>> values;
  for (const std::string& item : items) {
    const size_t equals = item.find('=');
    const size_t colon = item.find(':', equals);
    const auto refusal = [&] { return Error(cat("bad ENVIRONMENT_MODIFICATION ", quote(item))); };
    if (colon == std::string::npos) throw refusal();
    const std::string name = item.substr(0, equals);
    const std::string operand = item.substr(colon + 1);
    std::string_view operation = std::string_view(item).substr(equals + 1, colon - equals - 1);
    auto& value = values.try_emplace(name, inherited(name)).first->second;
    if (operation == "reset") {
      value = inherited(name);
    } else if (operation == "set") {
      value = operand;
    } else if (operation == "unset") {
      value.reset();
    } else {
      const bool appends = strip_suffix(operation, "_append");
      if (!(appends || strip_suffix(operation, "_prepend")) || separators.count(operation) == 0)
        throw refusal();
      const std::string old = value.value_or("");
      const std::string_view separator = old.empty() ? "" : separators.at(operation);
      value = appends ? cat(old, separator, operand) : cat(operand, separator, old);
    }
  }
  Strings changes;
  for (const auto& [name, value] : values) changes.push_back(value ? cat(name, "=", *value) : name);
  return changes;
}

VariableReader after_changes(Strings changes, VariableReader inherited) {
  return [changes = std::move(changes),
          inherited = std::move(inherited)](const std::string& name) -> std::optional<std::string> {
    for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
      if (*change == name) return std::nullopt;
      if (starts_with(*change, name + "=")) return change->substr(name.size() + 1);
    }
    return inherited(name);
  };
}

}  // namespace gpu_sharding
