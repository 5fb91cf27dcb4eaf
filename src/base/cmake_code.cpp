#include "base/cmake_code.h"

namespace gpu_sharding {

std::string cmake_argument(std::string_view text) {
  // Brackets would be simpler, but they drop a leading newline and a carriage return before one.
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '\r') {
      quoted += "\\r";
      continue;
    }
    if (c == '\\' || c == '"' || c == '$') quoted += '\\';
    quoted += c;
  }
  return quoted + "\"";
}

std::string cmake_call(std::string_view command, const Strings& arguments) {
  return cat(command, "(", cmake_arguments(arguments), ")\n");
}

Strings cmake_list_items(std::string_view list) {
  Strings items(1);
  for (int depth = 0; !list.empty(); list.remove_prefix(1)) {
    if (list[0] == '[') ++depth;
    if (list[0] == ']') --depth;
    if (list[0] == ';' && depth == 0) {
      items.emplace_back();
      continue;
    }
    if (starts_with(list, "\\;")) list.remove_prefix(1);
    items.back() += list[0];
  }
  items.erase(std::remove(items.begin(), items.end(), ""), items.end());
  return items;
}

bool cmake_is_on(std::string_view value) {
  return has(Strings{"1", "ON", "Y", "YES", "TRUE"}, upper(value));
}

std::string cmake_status(const std::string& text) {
  return cmake_call("message", {"STATUS", "GpuSharding: " + printable(text)});
}

}  // namespace gpu_sharding
