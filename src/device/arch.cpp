#include "device/arch.h"

#include <array>
#include <map>

#include "base/error.h"
#include "base/number.h"
#include "base/suggest.h"

namespace gpu_sharding {
namespace {

/// Below 100 no new capability will come, so any other number there is a mistake.
constexpr std::array<int64_t, 19> kPastCapabilities = {30, 32, 35, 37, 50, 52, 53, 60, 61, 62,
                                                       70, 72, 75, 80, 86, 87, 88, 89, 90};
constexpr int64_t kHighestCapability = 299;

/// Returns the processors that each generic target covers, as LLVM's AMDGPU user guide lists them.
const std::map<std::string, std::string>& generic_targets() {
  static const std::map<std::string, std::string> targets = {
      {"gfx9-generic", "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c"},
      {"gfx9-4-generic", "gfx942 gfx950"},
      {"gfx10-1-generic", "gfx1010 gfx1011 gfx1012 gfx1013"},
      {"gfx10-3-generic", "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036"},
      {"gfx11-generic", "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1154"},
      {"gfx11-7-generic", "gfx1170 gfx1171 gfx1172"},
      {"gfx12-generic", "gfx1200 gfx1201"},
      {"gfx12-5-generic", "gfx1250 gfx1251"},
      {"gfx13-generic", "gfx1310"},
  };
  return targets;
}

[[noreturn]] void refuse_arch(std::string_view typed) {
  Strings common = split(
      "nvidia amd ascend 90a 100a 100f 103a 120a 120f 90 89 86 80 75 70 100 103 120 sm_80 sm_90 "
      "sm_90a sm_100a gfx942 gfx90a gfx908 gfx950 gfx1030 gfx1100 gfx1201 gfx90a:xnack+ "
      "gfx90a:xnack- gfx942:xnack+ gfx942:xnack- amdgcnspirv Ascend910B*",
      ' ');
  for (const auto& [name, members] : generic_targets()) common.push_back(name);
  const auto guess = closest(typed, common);
  throw Error(cat("unknown architecture ", quote(typed)),
              cat(offer_guess(guess),
                  "architectures look like 80, 80+, 80..89, 90a, 100f, gfx942, gfx94*, "
                  "Ascend910B* or nvidia"));
}

bool is_amd_processor(std::string_view name) {
  if (!strip_prefix(name, "gfx")) return false;
  const bool wildcard = strip_suffix(name, "*");
  if (name.find_first_not_of("0123456789abcdef") != std::string_view::npos) return false;
  if (wildcard) return name.size() <= 4;
  const bool one_digit_major = name.size() == 3 && name[0] >= '6';
  const bool two_digit_major = name.size() == 4 && name[0] <= '2';
  return (one_digit_major || two_digit_major) && is_digits(name.substr(0, name.size() - 1));
}

/// CUDA 13 renamed capability 101 to 110, so one GPU reports either, by the age of its driver.
int64_t present_number(int64_t cc) {
  return cc == 101 ? 110 : cc;
}

/// Says whether code built for `code` runs on a device of capability `cc`. Only a family spelling,
/// such as `100f`, also covers the later members of its major version.
bool capability_runs_on(const Capability& code, int64_t cc) {
  const int64_t built = present_number(code.cc);
  const int64_t device = present_number(cc);
  if (code.suffix != Capability::Suffix::Family) return device == built;
  return device / 10 == built / 10 && device >= built;
}

}  // namespace

std::optional<Capability> Capability::parse(std::string_view typed) {
  std::string lowered = lower(typed);
  if (const size_t dot = lowered.find('.'); dot != std::string::npos) {
    if (lowered.find_last_of("0123456789") != dot + 1) return std::nullopt;
    lowered.erase(dot, 1);
  }
  std::string_view rest = lowered;
  if (!strip_prefix(rest, "sm_")) strip_prefix(rest, "sm");
  strip_suffix(rest, "-real");
  Capability result;
  if (strip_suffix(rest, "a")) {
    result.suffix = Suffix::Specific;
  } else if (strip_suffix(rest, "f")) {
    result.suffix = Suffix::Family;
  }
  result.cc = is_digits(rest) ? parse_integer(rest).value_or(0) : 0;
  if (result.cc < 10 || result.cc > kHighestCapability) return std::nullopt;
  return result;
}

std::string Capability::text() const {
  if (suffix == Suffix::None) return cat(cc);
  return cat(cc, suffix == Suffix::Specific ? "a" : "f");
}

Capability require_capability(std::string_view typed) {
  const auto parsed = Capability::parse(typed);
  if (!parsed || (parsed->cc < 100 && !has(kPastCapabilities, parsed->cc)) ||
      (parsed->suffix == Capability::Suffix::Specific && parsed->cc < 90) ||
      (parsed->suffix == Capability::Suffix::Family && parsed->cc < 100)) {
    refuse_arch(typed);
  }
  return *parsed;
}

Arch::Arch(std::string_view typed) : text_(lower(typed)) {
  if (const auto vendor = parse_vendor(typed)) {
    form_ = *vendor;
  } else if (text_ == "amdgcnspirv") {
    form_ = Vendor::Amd;  // The runtime compiles this code for whatever device it has.
  } else if (starts_with(text_, "gfx")) {
    read_amd(typed);
  } else if (starts_with(text_, "ascend")) {
    read_ascend(typed);
  } else {
    read_nvidia(typed);
  }
}

void Arch::read_nvidia(std::string_view typed) {
  const auto bound = [&](std::string_view part) {
    const auto parsed = Capability::parse(part);
    if (!parsed || parsed->suffix != Capability::Suffix::None) refuse_arch(typed);
    return parsed->cc;
  };
  std::string_view rest = text_;
  // Plain PTX runs on every newer capability; PTX with a suffix runs where its cubin does.
  const bool ptx = strip_suffix(rest, "-virtual");
  if (const size_t dots = rest.find(".."); dots != std::string_view::npos) {
    const Capabilities range{bound(rest.substr(0, dots)), bound(rest.substr(dots + 2))};
    if (range.first > range.last) refuse_arch(typed);
    form_ = range;
    text_ = cat(range.first, "..", range.last);
  } else if (strip_suffix(rest, "+") || (ptx && is_digits(rest))) {
    form_ = Capabilities{bound(rest), kHighestCapability};
    text_ = cat(bound(rest), "+");
  } else {
    const Capability exact = require_capability(ptx ? rest : typed);
    form_ = exact;
    text_ = exact.text();
  }
}

void Arch::read_amd(std::string_view typed) {
  const Strings parts = split(text_, ':');
  Chips chips{Vendor::Amd, {parts.front()}, {parts.begin() + 1, parts.end()}};
  if (const auto generic = generic_targets().find(parts.front());
      generic != generic_targets().end()) {
    chips.names = split(generic->second, ' ');
  } else if (!is_amd_processor(parts.front())) {
    refuse_arch(typed);
  }
  for (const std::string& feature : chips.features) {
    if (!has(Strings{"xnack+", "xnack-", "sramecc+", "sramecc-"}, feature)) refuse_arch(typed);
  }
  form_ = chips;
}

void Arch::read_ascend(std::string_view typed) {
  std::string_view model = typed.substr(std::string_view("ascend").size());
  const std::string spelling = "Ascend" + upper(model);
  const bool wildcard = strip_suffix(model, "*");
  if (!has_only_word_characters_or(model, "-") || !(wildcard || is_digits(model.substr(0, 3)))) {
    refuse_arch(typed);
  }
  form_ = Chips{Vendor::Ascend, {text_}, {}};
  text_ = spelling;
}

bool Arch::matches(const Device& device, const std::optional<Capability>& exact_spelling) const {
  if (const auto* vendor = std::get_if<Vendor>(&form_)) return *vendor == device.vendor;
  if (const auto* chips = std::get_if<Chips>(&form_)) {
    if (chips->vendor != device.vendor) return false;
    const Strings parts = split(lower(device.arch), ':');
    const auto is_named = [&](std::string_view name) {
      return strip_suffix(name, "*") ? starts_with(parts.at(0), name) : parts.at(0) == name;
    };
    return has_any(chips->names, is_named) &&
           has_only(chips->features,
                    [&](const std::string& feature) { return has(parts, feature); });
  }
  const auto cc = device.cc();
  if (!cc) return false;
  if (const auto* range = std::get_if<Capabilities>(&form_)) {
    return range->first <= *cc && *cc <= range->last;
  }
  const auto& exact = std::get<Capability>(form_);
  if (!exact_spelling) return capability_runs_on(exact, *cc);
  return exact.suffix == exact_spelling->suffix &&
         present_number(exact.cc) == present_number(exact_spelling->cc);
}

Vendor vendor_of_arch(std::string_view arch) {
  if (starts_with(lower(arch), "gfx")) return Vendor::Amd;
  return starts_with(lower(arch), "ascend") ? Vendor::Ascend : Vendor::Nvidia;
}

std::string device_arch(Vendor vendor, std::string_view typed) {
  const auto capability = Capability::parse(typed);
  if (vendor == Vendor::Nvidia && capability) return cat(capability->cc);
  if (vendor != Vendor::Nvidia && vendor == vendor_of_arch(typed)) {
    return vendor == Vendor::Amd ? lower(typed) : std::string(typed);
  }
  throw Error(cat(quote(typed), " is not an architecture of ", vendor_name(vendor)),
              "a device's arch looks like 90, gfx942 or Ascend910B4");
}

}  // namespace gpu_sharding
