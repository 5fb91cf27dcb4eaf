#include "harness/gtest/text.h"

#include "base/unicode.h"

namespace gpu_sharding {

std::string gtest_string(const std::string& parsed, bool bytes_were_escaped) {
  if (!bytes_were_escaped) return parsed;
  std::string bytes;
  for (size_t at = 0; at < parsed.size(); ++at) {
    // In UTF-8, the characters from U+0080 to U+00FF are two bytes that begin with C2 or C3.
    const auto lead = static_cast<unsigned char>(parsed[at]);
    if ((lead != 0xc2 && lead != 0xc3) || at + 1 == parsed.size()) {
      bytes += parsed[at];
    } else {
      bytes += static_cast<char>(lead << 6U | (static_cast<unsigned char>(parsed[++at]) & 0x3fU));
    }
  }
  return repaired_utf8(bytes);
}

bool has_only_escaped_bytes(std::string_view json) {
  return has_only(json, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
}

}  // namespace gpu_sharding
