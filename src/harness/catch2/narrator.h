#pragma once

#include "harness/catch2/xml.h"

namespace gpu_sharding {

/// Tells what a Catch2 report says within its cases, as lines for people and for patterns. These
/// are the assertions, the messages, and what Catch2 has caught of `std::cout` and `std::cerr`.
class Catch2Narrator : public XmlHandler {
 public:
  void open(const Path& path) override;
  void text(const Path& path, std::string_view piece) override;
  void close(const Path& path) override;

  /// Adds a line of the caller's.
  void say(std::string_view line);
  /// Returns the text that has not been taken yet.
  std::string take();

 private:
  void name_sections(const Path& path);

  std::string told_;
  std::string sections_;  ///< The sections that were named last.
  /// White space around an element's text is only layout, so it is held until more text follows.
  std::string held_space_;
  bool has_text_ = false;
  bool is_mid_line_ = false;
};

}  // namespace gpu_sharding
