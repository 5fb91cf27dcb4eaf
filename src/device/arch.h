#pragma once

#include <variant>

#include "device/device.h"

namespace gpu_sharding {

/// One exact spelling of an NVIDIA architecture: `90`, `90a` or `100f`.
struct Capability {
  enum class Suffix { None, Specific, Family };

  /// Reads those spellings, and also `sm_90a`, `9.0` and `90-real`, in any letter case. Returns
  /// nothing for any other text.
  static std::optional<Capability> parse(std::string_view typed);
  std::string text() const;
  bool operator==(const Capability& other) const {
    return cc == other.cc && suffix == other.suffix;
  }

  int64_t cc = 0;
  Suffix suffix = Suffix::None;
};

/// Reads a capability as `Capability::parse` does. Throws unless such a GPU exists or may yet be
/// made.
Capability require_capability(std::string_view typed);

/// One entry of an `ARCH` list.
class Arch {
 public:
  /// Throws with a suggestion if the architecture is unknown.
  explicit Arch(std::string_view typed);

  /// Says whether the entry covers the device. With `exact_spelling`, an entry that names one exact
  /// NVIDIA architecture matches only if it is that spelling.
  bool matches(const Device& device, const std::optional<Capability>& exact_spelling = {}) const;

  /// Returns the entry in its usual spelling.
  const std::string& text() const { return text_; }

 private:
  struct Capabilities {
    int64_t first;
    int64_t last;
  };
  /// AMD processors or Ascend chips, in lower case. A name that ends in `*` is a prefix.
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

/// Tells the vendor from the name's prefix. Anything but `gfx` and `ascend` counts as NVIDIA's.
Vendor vendor_of_arch(std::string_view arch);

/// Converts what a user wrote to the form that `Device::arch` has. Throws if it is not an
/// architecture of this vendor.
std::string device_arch(Vendor vendor, std::string_view typed);

}  // namespace gpu_sharding
