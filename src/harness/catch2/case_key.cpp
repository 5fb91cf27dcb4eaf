#include "harness/catch2/case_key.h"

#include "base/json.h"
#include "base/unicode.h"

namespace gpu_sharding {
namespace {

constexpr std::string_view kCatch2HexDigits = "0123456789ABCDEF";

bool catch2_escapes_control(size_t byte) {
  return byte < '\t' || (byte > '\r' && byte < ' ') || byte == 0x7f;
}

}  // namespace

CaseId Catch2Key::id() const {
  Json::Object members = {{"name", name}, {"version", version}};
  if (tags) members.emplace_back("tags", *tags);
  if (place) members.emplace_back("place", *place);
  if (!narrowing.empty()) members.emplace_back("narrowing", narrowing);
  return Json(std::move(members)).dump();
}

Catch2Key Catch2Key::of(const CaseId& id) {
  const Json json = Json::parse(id);
  return {static_cast<int>(json.at("version").integer()), json.at("name").string(),
          json.find_string("tags"), json.find_string("place"),
          json.find_string("narrowing").value_or("")};
}

std::string catch2_name(std::string_view text) {
  constexpr std::string_view kTrimmed = " \t\n\r";
  text.remove_prefix(std::min(text.find_first_not_of(kTrimmed), text.size()));
  text = text.substr(0, text.find_last_not_of(kTrimmed) + 1);
  std::string name;
  size_t invalid = find_invalid_utf8(text);
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (at == invalid || catch2_escapes_control(byte)) {
      name += {'\\', 'x', kCatch2HexDigits[byte / 16U], kCatch2HexDigits[byte % 16U]};
    } else {
      name += text[at];
    }
    if (at != invalid) continue;
    invalid = find_invalid_utf8(text.substr(at + 1));
    if (invalid != std::string_view::npos) invalid += at + 1;
  }
  return name;
}

std::string without_catch2_escapes(std::string_view name) {
  std::string text;
  while (!name.empty()) {
    const bool may_be_escape = starts_with(name, "\\x") && name.size() >= 4;
    const size_t high = may_be_escape ? kCatch2HexDigits.find(name[2]) : std::string_view::npos;
    const size_t low = may_be_escape ? kCatch2HexDigits.find(name[3]) : std::string_view::npos;
    const size_t byte = high < 16 && low < 16 ? high * 16 + low : 0;
    const bool is_escape = byte >= 0x80 || (byte != 0 && catch2_escapes_control(byte));
    text += is_escape ? static_cast<char>(byte) : name[0];
    name.remove_prefix(is_escape ? 4 : 1);
  }
  return text;
}

std::string catch2_place(std::string_view file, std::string_view line) {
  return catch2_name(cat(file.substr(file.rfind('/') + 1), ":", line));
}

}  // namespace gpu_sharding
