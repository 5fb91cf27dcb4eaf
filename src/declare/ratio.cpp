#include "declare/ratio.h"

#include "base/error.h"
#include "base/number.h"

namespace gpu_sharding {
namespace {

[[noreturn]] void refuse_ratio(std::string_view typed) {
  std::string_view percent = typed;
  strip_suffix(percent, "%");
  const auto number = parse_float(percent);
  const bool plausible = number && *number > 0 && *number <= 100;
  throw Error(cat("the ratio ", quote(typed), " is not a number from 0 to 1"),
              plausible
                  ? cat("for ", percent, "% of the cases, write ", format_float(*number / 100))
                  : "write a share such as 0.25");
}

}  // namespace

Ratio Ratio::parse(std::string_view typed) {
  const std::string text = lower(typed);
  if (!parse_float(text)) refuse_ratio(typed);
  const size_t e = text.find('e');
  const auto exponent = e == std::string::npos ? 0 : parse_integer(text.substr(e + 1));
  std::string digits = text.substr(0, e);
  const auto whole_digits = static_cast<int64_t>(std::min(digits.find('.'), digits.size()));
  digits = replace_all(digits, ".", "");
  if (!is_digits(digits) || !exponent || *exponent < -100 || *exponent > 100) refuse_ratio(typed);

  Ratio ratio;
  const size_t leading_zeros = digits.find_first_not_of('0');
  if (leading_zeros == std::string::npos) {
    ratio.decimals_ = "";
    return ratio;
  }
  digits = digits.substr(leading_zeros, digits.find_last_not_of('0') + 1 - leading_zeros);
  // The ratio is now 0.<digits> times ten to this power.
  const int64_t power = whole_digits - static_cast<int64_t>(leading_zeros) + *exponent;
  if (power == 1 && digits == "1") return ratio;
  if (power > 0) refuse_ratio(typed);
  ratio.decimals_ = std::string(static_cast<size_t>(-power), '0') + digits;
  return ratio;
}

uint64_t Ratio::of(uint64_t count) const {
  if (!decimals_) return count;
  // This is long multiplication from the last digit, with each carry rounded up.
  uint64_t carry = 0;
  for (auto digit = decimals_->rbegin(); digit != decimals_->rend(); ++digit) {
    carry = (carry + static_cast<uint64_t>(*digit - '0') * count + 9) / 10;
  }
  return carry;
}

std::string Ratio::text() const {
  if (!decimals_) return "1";
  return decimals_->empty() ? "0" : "0." + *decimals_;
}

}  // namespace gpu_sharding
