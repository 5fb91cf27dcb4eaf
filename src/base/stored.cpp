#include "base/stored.h"

#include "base/error.h"

namespace gpu_sharding {

void require_version(const Json& document, int64_t known) {
  const auto version = positive_member(document, "version");
  if (!version || *version == static_cast<double>(known)) return;
  throw Error(cat("it has format version ", document.at("version").dump(),
                  ", and this release reads ", known),
              "upgrade GpuSharding");
}

std::optional<double> positive_member(const Json& owner, std::string_view key) {
  const Json* value = owner.find(key);
  if (value == nullptr) return std::nullopt;
  // The upper limit lets callers convert the number to a 64-bit integer.
  if (is_digit(value->dump()[0]) && value->number() > 0 && value->number() < 9e18)
    return value->number();
  throw Error(cat("\"", key, "\" is ", value->dump()),
              "write a positive number, or null if it is unknown");
}

}  // namespace gpu_sharding
