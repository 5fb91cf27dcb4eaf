#include "declare/project_test.h"

#include "base/cmake_code.h"
#include "device/device.h"

namespace gpu_sharding {

std::optional<std::string> ProjectTest::property(std::string_view key) const {
  const auto found = std::find_if(properties.rbegin(), properties.rend(),
                                  [&](const auto& entry) { return entry.first == key; });
  return found == properties.rend() ? std::nullopt : std::optional(found->second);
}

Strings ProjectTest::listed(std::string_view key) const {
  Strings items;
  for (const auto& [own_key, value] : properties) {
    if (own_key != key) continue;
    for (std::string& item : cmake_list_items(value)) items.push_back(std::move(item));
  }
  return items;
}

bool ProjectTest::is_on(std::string_view key) const {
  return cmake_is_on(property(key).value_or(""));
}

Strings ProjectTest::variables() const {
  Strings names;
  for (const char* key : {"ENVIRONMENT", "ENVIRONMENT_MODIFICATION"}) {
    for (const std::string& item : listed(key)) {
      std::string variable = item.substr(0, item.find('='));
      if (!has(names, variable)) names.push_back(std::move(variable));
    }
  }
  return names;
}

bool ProjectTest::has_own_resources() const {
  if (!listed("RESOURCE_GROUPS").empty() || !listed("GENERATED_RESOURCE_SPEC_FILE").empty())
    return true;
  const Strings own = variables();
  for (const Vendor vendor : kVendors) {
    for (const std::string& variable : visibility_variables(vendor)) {
      if (has(own, variable)) return true;
    }
  }
  return false;
}

// GoogleTest, Catch2 and doctest all add `<target>_NOT_BUILT`, with that name as its command. Some
// put a hash after it.
std::optional<std::string> ProjectTest::unbuilt_target() const {
  const size_t end = name.rfind("_NOT_BUILT");
  if (end == std::string::npos || command.size() != 1 || command[0] != name) return std::nullopt;
  return name.substr(0, end);
}

}  // namespace gpu_sharding
