#include "device/dtype.h"

#include "base/number.h"

namespace gpu_sharding {
namespace {

enum class Family { Float, BrainFloat, TensorFloat, Integer, Other };

struct Dtype {
  Family family;
  int64_t bits;
};

/// Reads a name such as `e4m3`, `ue8m0` or `e4m3fn`. The width is a sign bit plus the exponent's
/// and the mantissa's bits, and at most 8, because the scale type `e8m0` has no sign.
std::optional<Dtype> parse_small_float(std::string_view name) {
  strip_prefix(name, "u");
  if (name.size() < 4 || name[0] != 'e' || !is_digit(name[1]) || name[2] != 'm' ||
      !is_digit(name[3]) || (name.size() > 4 && is_digit(name[4]))) {
    return std::nullopt;
  }
  return Dtype{Family::Float, std::min(1 + (name[1] - '0') + (name[3] - '0'), 8)};
}

/// Reads a name that states its width, such as `f16`, `uint8` or `float8_e4m3fn`.
std::optional<Dtype> parse_sized(std::string_view name) {
  const size_t digits = std::min(name.find_first_of("123456789"), name.size());
  const size_t end = std::min(name.find_first_not_of("0123456789", digits), name.size());
  const auto bits = parse_integer(name.substr(digits, end - digits));
  std::string_view suffix = name.substr(end);
  strip_prefix(suffix, "_");
  if (!bits || *bits > 256 || !(suffix.empty() || parse_small_float(suffix))) return std::nullopt;

  const std::string_view prefix = name.substr(0, digits);
  const auto among = [&](std::initializer_list<std::string_view> all) { return has(all, prefix); };
  if (among({"f", "fp", "float", "mxfp", "nvfp"})) return Dtype{Family::Float, *bits};
  if (among({"bf", "bfloat"})) return Dtype{Family::BrainFloat, *bits};
  if (among({"tf", "tfloat"})) return Dtype{Family::TensorFloat, *bits};
  if (among({"i", "s", "u", "int", "uint"})) return Dtype{Family::Integer, *bits};
  if (among({"b", "c", "complex"})) return Dtype{Family::Other, *bits};
  return std::nullopt;
}

std::optional<Dtype> parse_dtype(std::string_view dtype) {
  const std::string lowered = lower(dtype.substr(dtype.find_last_of(".:") + 1));
  std::string_view name = lowered;
  strip_prefix(name, "__");
  strip_prefix(name, "nv_");
  strip_prefix(name, "float_");
  strip_suffix(name, "_t");
  if (name == "double") return Dtype{Family::Float, 64};
  if (name == "float") return Dtype{Family::Float, 32};
  if (name == "half") return Dtype{Family::Float, 16};
  if (name == "int") return Dtype{Family::Integer, 32};
  if (name == "bool") return Dtype{Family::Other, 8};
  if (const auto small = parse_small_float(name)) return small;
  return parse_sized(name);
}

}  // namespace

std::optional<int64_t> dtype_bits(std::string_view dtype) {
  const auto parsed = parse_dtype(dtype);
  return parsed ? std::optional(parsed->bits) : std::nullopt;
}

std::string rate_name(std::string_view dtype) {
  const auto parsed = parse_dtype(dtype);
  switch (parsed ? parsed->family : Family::Other) {
    case Family::Float: return cat("fp", parsed->bits);
    case Family::BrainFloat: return cat("bf", parsed->bits);
    case Family::TensorFloat: return cat("tf", parsed->bits);
    case Family::Integer: return cat("int", parsed->bits);
    case Family::Other: break;
  }
  return lower(dtype);
}

}  // namespace gpu_sharding
