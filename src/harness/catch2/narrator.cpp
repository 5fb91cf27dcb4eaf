#include "harness/catch2/narrator.h"

#include <utility>

namespace gpu_sharding {
namespace {

std::string narrated_place(const XmlElement& element) {
  const std::string file = element.attribute("filename");
  return file.empty() ? "" : cat(file, ":", element.attribute("line"), ": ");
}

/// Returns what comes before the text of the innermost element, or nothing if that is not told.
std::optional<std::string> narrated_opening(const XmlHandler::Path& path) {
  static const std::map<std::string, std::string> messages = {
      {"Info", "info: "},      {"Warning", "warning: "},
      {"Failure", "FAILED: "}, {"Exception", "FAILED with an exception: "},
      {"Skip", "SKIPPED: "},   {"FatalErrorCondition", "FAILED with a fatal error: "}};
  const XmlElement& element = path.back();
  if (const auto found = messages.find(element.name); found != messages.end())
    return narrated_place(element) + found->second;
  if (element.name == "StdOut" || element.name == "StdErr") return "";
  if (element.name == "Expanded") return "  with expansion: ";
  if (element.name != "Original" || path.size() < 2) return std::nullopt;
  const XmlElement& expression = path[path.size() - 2];
  return cat(narrated_place(expression),
             expression.attribute("success") == "true" ? "PASSED: " : "FAILED: ",
             expression.attribute("type"), "( ");
}

}  // namespace

void Catch2Narrator::open(const Path& path) {
  const XmlElement& element = path.back();
  if (element.name == "TestCase") sections_.clear();
  if (element.name == "mean" && path.size() > 1)
    say(cat("benchmark ", path[path.size() - 2].attribute("name"), ": ", element.attribute("value"),
            " ns"));
  const auto opening = narrated_opening(path);
  if (!opening) return;
  name_sections(path);
  told_ += *opening;
  is_mid_line_ = true;
  has_text_ = false;
  held_space_.clear();
}

void Catch2Narrator::text(const Path& /*path*/, std::string_view piece) {
  constexpr size_t kMostHeld = 1U << 16U;
  if (!is_mid_line_) return;
  for (const char c : piece) {
    if (is_space(c) && held_space_.size() < kMostHeld) {
      if (has_text_) held_space_ += c;
      continue;
    }
    told_ += held_space_;
    told_ += c;
    held_space_.clear();
    has_text_ = true;
  }
}

void Catch2Narrator::close(const Path& path) {
  if (std::exchange(is_mid_line_, false)) told_ += path.back().name == "Original" ? " )\n" : "\n";
}

void Catch2Narrator::say(std::string_view line) {
  told_ += cat(line, "\n");
}

std::string Catch2Narrator::take() {
  return std::exchange(told_, {});
}

/// A case can enter its sections a million times, so they are named only before a message.
void Catch2Narrator::name_sections(const Path& path) {
  Strings names;
  for (const XmlElement& element : path) {
    if (element.name == "Section") names.push_back(element.attribute("name"));
  }
  const std::string sections = join(names, " / ");
  if (sections == std::exchange(sections_, sections)) return;
  say(sections.empty() ? "Outside the sections:" : cat("In the section ", sections, ":"));
}

}  // namespace gpu_sharding
