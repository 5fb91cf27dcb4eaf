#include "expr/builtins.h"

#include "base/case_values.h"
#include "base/regex.h"
#include "device/dtype.h"
#include "expr/operators.h"

namespace gpu_sharding {
namespace {

using Items = Value::Items;

Value extreme(Operator better, const Items& arguments) {
  const Items items = arguments.size() == 1 ? elements_of(arguments[0]) : arguments;
  if (items.empty()) throw Error("there is nothing to choose from");
  Value best = items[0];
  for (const Value& item : items) {
    if (apply_comparison(better, item, best)) best = item;
  }
  return best;
}

/// Says whether any of the items, given as one tuple or one by one, has this truth value.
bool any_is(bool truth, const Items& arguments) {
  const Items items = arguments.size() == 1 ? elements_of(arguments[0]) : arguments;
  return has_any(items, [&](const Value& item) { return item.truthy() == truth; });
}

Value absolute(const Items& in) {
  return apply_unary(in[0].number() < 0 ? Operator::Negate : Operator::Identity, in[0]);
}

Value ceil_div(const Items& in) {
  const Value floor = apply_arithmetic(Operator::FloorDivide, in[0], in[1]);
  const bool inexact = apply_arithmetic(Operator::Modulo, in[0], in[1]).truthy();
  return apply_arithmetic(Operator::Add, floor, Value::of_bool(inexact));
}

Value is_pow2(const Items& in) {
  const int64_t number = in[0].whole();
  return Value::of_bool(number > 0 && (number & (number - 1)) == 0);
}

Value bits_of(const Items& in) {
  if (const auto bits = dtype_bits(in[0].string())) return Value::of_integer(*bits);
  throw Error(cat("unknown type ", in[0].source()),
              "bits() knows names such as f32, fp16, bf16, int8, u4, e4m3 and float8_e5m2");
}

Value to_value(int64_t number) {
  return Value::of_integer(number);
}

Value to_value(double number) {
  return Value::of_float(number);
}

Value to_value(const std::string& text) {
  return Value::of_string(text);
}

/// Makes the builtin `device.<fact>`. `read` takes the device and the arguments, and returns
/// nothing if the fact is unknown.
template <class Read>
Builtin device_fact(const std::string& fact, std::optional<Builtin::Arity> arity, Read read) {
  const std::string name = "device." + fact;
  return {name, arity, [=](const Items& in, const Bindings& bindings) {
            const Device* device = bindings.device;
            bindings.device_was_read = true;
            if (device == nullptr) throw UnknownFact(cat(name, " is unknown: there is no device"));
            if (const auto value = read(*device, in)) return to_value(*value);
            throw UnknownFact(
                cat(name, in.empty() ? "" : cat("(", in[0].source(), ")"), " is unknown for ",
                    device->name.value_or("architecture " + device->arch)),
                "name a device that has it in GPU_SHARDING_DEVICE, or add it to "
                "GPU_SHARDING_DATASHEETS");
          }};
}

void add_functions(std::vector<Builtin>& all) {
  const auto add = [&](const char* name, size_t least, size_t most, Value (*apply)(const Items&)) {
    all.push_back({name, Builtin::Arity{least, most},
                   [apply](const Items& in, const Bindings&) { return apply(in); }});
  };
  add("min", 1, SIZE_MAX, [](const Items& in) { return extreme(Operator::Less, in); });
  add("max", 1, SIZE_MAX, [](const Items& in) { return extreme(Operator::Greater, in); });
  add("abs", 1, 1, absolute);
  add("len", 1, 1,
      [](const Items& in) { return to_value(static_cast<int64_t>(elements_of(in[0]).size())); });
  add("any", 1, SIZE_MAX, [](const Items& in) { return Value::of_bool(any_is(true, in)); });
  add("all", 1, SIZE_MAX, [](const Items& in) { return Value::of_bool(!any_is(false, in)); });
  add("matches", 2, 2,
      [](const Items& in) { return Value::of_bool(Regex(in[1].string()).search(in[0].string())); });
  add("is_pow2", 1, 1, is_pow2);
  add("ceil_div", 2, 2, ceil_div);
  add("bits", 1, 1, bits_of);
}

void add_units(std::vector<Builtin>& all) {
  const auto add = [&](const char* name, int64_t bytes) {
    all.push_back({name, {}, [bytes](const Items&, const Bindings&) { return to_value(bytes); }});
  };
  add("KiB", 1 << 10);
  add("MiB", 1 << 20);
  add("GiB", 1 << 30);
  add("KB", 1'000);
  add("MB", 1'000'000);
  add("GB", 1'000'000'000);
}

void add_device_facts(std::vector<Builtin>& all) {
  const auto add = [&](const char* name, auto read) {
    all.push_back(device_fact(name, {}, [read](const Device& device, const Items&) {
      return std::optional(read(device));
    }));
  };
  add("vendor", [](const Device& device) { return vendor_name(device.vendor); });
  add("name", [](const Device& device) { return device.name; });
  add("arch", [](const Device& device) { return device.arch; });
  add("cc", [](const Device& device) { return device.cc(); });
  for (const NumericFact& fact : numeric_facts()) {
    add(fact.name, [fact](const Device& device) { return device.*fact.member; });
  }
  const auto add_rates = [&](const char* name, Rates Device::*member) {
    all.push_back(
        device_fact(name, Builtin::Arity{1, 1}, [member](const Device& device, const Items& in) {
          const auto rate = (device.*member).find(rate_name(in[0].string()));
          return rate == (device.*member).end() ? std::nullopt : std::optional(rate->second);
        }));
  };
  add_rates("flops", &Device::flops);
  add_rates("sparse_flops", &Device::sparse_flops);
  all.push_back({"device.count", {}, [](const Items&, const Bindings& bindings) {
                   return to_value(static_cast<int64_t>(bindings.device_count));
                 }});
}

void add_case_values(std::vector<Builtin>& all) {
  const auto add = [&](const char* name, auto read) {
    all.push_back(
        {name, {}, [read](const Items&, const Bindings& own) { return to_value(read(own)); }});
  };
  add("case.name", [](const Bindings& own) { return own.case_name(); });
  add("case.seed", [](const Bindings& own) { return seed_of_case(own.case_name(), own.seed); });
  add("case.dir", [](const Bindings&) { return std::string(kFolderPlaceholder); });
}

}  // namespace

const std::vector<Builtin>& builtins() {
  static const std::vector<Builtin> table = [] {
    std::vector<Builtin> all;
    add_functions(all);
    add_units(all);
    add_device_facts(all);
    add_case_values(all);
    return all;
  }();
  return table;
}

}  // namespace gpu_sharding
