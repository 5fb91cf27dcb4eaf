#pragma once

#include <variant>

#include "device/device.h"

namespace gpu_sharding {

/// One exact spelling of an NVIDIA architecture: `90`, `90a` or `100f`.
struct Capability {
  enum class Suffix { None, Specific, Family };

  /// Takes `sm_90a`, `9.0` and `90-real` too, in any letter case.
  static std::optional<Capability> parse(std::string_view typed);
  std::string text() const;
  bool operator==(const Capability& other) const {
    return cc == other.cc && suffix == other.suffix;
  }

  int64_t cc = 0;
  Suffix suffix = Suffix::None;
};

/// As `Capability::parse`, but throws unless such a GPU exists or can yet come.
Capability require_capability(std::string_view typed);

/// One entry of an `ARCH` list.
class Arch {
 public:
  /// Throws with a suggestion if it is unknown.
  explicit Arch(std::string_view typed);

  /// With `only_spelling`, no other exact spelling of an NVIDIA architecture matches.
  bool matches(const Device& device, const std::optional<Capability>& only_spelling = {}) const;

  /// The usual spelling.
  const std::string& text() const { return text_; }

 private:
  struct Capabilities {
    int64_t first;
    int64_t last;
  };
  /// AMD processors or Ascend chips, in lower case. A final `*` stands for any rest.
  struct Chips {
    Vendor vendor;
    Strings names;
    Strings features;
  };

  void read_nvidia(std::string_view typed);
  void read_amd(std::string_view typed);
  void read_ascend(std::string_view typed);

  std::string text_;
  std::variant<Vendor, Capability, Capabilities, Chips> form_;
};

Vendor vendor_of_arch(std::string_view arch);

/// The form that `Device::arch` has, from what a user wrote. Throws if it is not the vendor's.
std::string device_arch(Vendor vendor, std::string_view typed);

}  // namespace gpu_sharding
