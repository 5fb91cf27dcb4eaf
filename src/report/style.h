#pragma once

#include "base/text.h"

namespace gpu_sharding {

/// Colours text, if `coloured` is set. A colour only repeats what the words say.
struct Style {
  bool coloured = false;

  std::string good(std::string_view text) const { return paint("32", text); }
  std::string bad(std::string_view text) const { return paint("1;31", text); }
  std::string doubtful(std::string_view text) const { return paint("33", text); }
  std::string strong(std::string_view text) const { return paint("1", text); }

 private:
  std::string paint(std::string_view code, std::string_view text) const {
    return coloured ? cat("\x1b[", code, "m", text, "\x1b[0m") : std::string(text);
  }
};

}  // namespace gpu_sharding
