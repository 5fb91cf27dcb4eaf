#include "job/visibility.h"

#include <map>

#include "base/error.h"
#include "base/number.h"
#include "job/env_call.h"

namespace gpu_sharding {
namespace {

constexpr const char* kCudaList = "CUDA_VISIBLE_DEVICES";
constexpr const char* kRocrList = "ROCR_VISIBLE_DEVICES";
constexpr const char* kHipList = "HIP_VISIBLE_DEVICES";
constexpr const char* kOpenClList = "GPU_DEVICE_ORDINAL";

std::optional<size_t> index_in(std::string_view entry) {
  const auto index = is_digits(entry) ? parse_integer(entry) : std::nullopt;
  return index ? std::optional(static_cast<size_t>(*index)) : std::nullopt;
}

std::optional<Strings> entries_of(const std::optional<std::string>& list) {
  if (!list) return std::nullopt;
  Strings entries;
  for (const std::string& entry : split(*list, ',')) entries.emplace_back(trim(entry));
  return entries;
}

/// HIP's indices count among the devices that ROCr's list leaves. HIP skips a repeated entry, and
/// stops at an index that is too high.
std::optional<Strings> allowed_amd_devices(const VariableReader& inherited) {
  auto rocr = entries_of(inherited(kRocrList));
  auto hip = entries_of(inherited(kHipList));
  if (!hip) hip = entries_of(inherited(kCudaList));
  if (!hip || (rocr && rocr->empty())) return rocr;
  Strings devices;
  const auto add = [&](const std::string& device) {
    if (!has(devices, device)) devices.push_back(device);
  };
  for (const std::string& entry : *hip) {
    const auto index = rocr ? index_in(entry) : std::nullopt;
    if (index && *index >= rocr->size()) break;
    add(index ? (*rocr)[*index] : entry);
  }
  // A scheduler that writes one list into both variables means all its devices, though HIP may find
  // fewer. The others come last, where only a plan for named devices can reach them.
  if (hip == rocr) std::for_each(rocr->begin(), rocr->end(), add);
  return devices;
}

std::string change_of(std::string_view name, const std::optional<std::string>& value) {
  return value ? cat(name, "=", *value) : std::string(name);
}

std::string_view variable_of(std::string_view change) {
  return change.substr(0, change.find('='));
}

std::optional<std::string> value_in(const Strings& assignments, std::string_view name) {
  for (std::string_view assignment : assignments) {
    if (strip_prefix(assignment, name) && strip_prefix(assignment, "="))
      return std::string(assignment);
  }
  return std::nullopt;
}

/// Works out the device variables of a process from its devices and from what it sets itself.
class Binding {
 public:
  Binding(const Visibility& given, const Strings& reordered_names)
      : given_(given),
        reordered_names_(reordered_names),
        vendor_(given.variable == kCudaList   ? Vendor::Nvidia
                : given.variable == kRocrList ? Vendor::Amd
                                              : Vendor::Ascend) {}

  /// Notes the change if it is to a device variable, and says whether it is.
  bool take(std::string_view change) {
    const std::string_view name = variable_of(change);
    if (!is_device_variable(name)) return false;
    auto& value = own_[std::string(name)];
    value.reset();
    if (name.size() < change.size()) value = change.substr(name.size() + 1);
    return true;
  }

  /// Does the same for the call's changes. If it has any to device variables, it gets the binding
  /// in their place. Returns the position of the word after the call.
  size_t rewrite(Strings& command, const EnvCall& call) {
    const auto word = [&](size_t at) { return command.begin() + static_cast<std::ptrdiff_t>(at); };
    if (call.clears)
      std::for_each(variables().begin(), variables().end(), [&](auto& name) { take(name); });
    bool touches = call.clears;
    size_t erased = 0;
    for (const EnvCall::Change& change : call.changes) {
      if (!is_device_variable(change.variable())) continue;
      touches = true;
      const auto read_own = [&](const std::string& name) { return own(name); };
      const std::string result = modified_environment({change.item}, read_own).at(0);
      take(result);
      if (!contains(result, "=")) continue;
      command.erase(word(change.first_word - erased),
                    word(change.first_word - erased + change.words));
      erased += change.words;
    }
    size_t end = call.end - erased;
    for (std::string& change : touches ? changes() : Strings()) {
      if (contains(change, "=")) command.insert(word(end++), std::move(change));
    }
    return end;
  }

  /// Returns the changes to the environment that bind the process.
  Strings changes() {
    Strings devices = within(given_.devices, given_.variable);
    seen_ = devices.size();
    Strings result;
    if (vendor_ == Vendor::Nvidia) settle_order(devices, result);
    result.push_back(cat(given_.variable, "=", join(devices, ",")));
    if (vendor_ == Vendor::Amd) add_lists_after_rocr(result);
    return result;
  }

  /// Returns CTest's variables for the devices, with the ids that those have after `changes`.
  Strings allocation_variables() const {
    if (!given_.allocation) return {};
    const auto& [group_count, type, slots] = *given_.allocation;
    Strings assignments = {"CTEST_RESOURCE_GROUP_COUNT=" + group_count};
    for (size_t group = 0; group < given_.devices.size(); ++group) {
      const std::string variable = cat("CTEST_RESOURCE_GROUP_", group);
      assignments.push_back(cat(variable, "=", type));
      assignments.push_back(cat(variable, "_", upper(type),
                                "=id:", group % std::max<size_t>(seen_, 1), ",slots:", slots));
    }
    return assignments;
  }

 private:
  const Strings& variables() const { return device_variables(vendor_); }
  bool is_device_variable(std::string_view name) const { return has(variables(), name); }

  std::optional<std::string> own(const std::string& name) const {
    const auto found = own_.find(name);
    return found == own_.end() ? std::nullopt : found->second;
  }

  /// Returns those of the devices that the process's own list in this variable picks.
  Strings within(const Strings& devices, const std::string& variable) const {
    auto entries = entries_of(own(variable));
    if (!entries) return devices;
    for (std::string& entry : *entries) {
      const auto position = parse_integer(entry);
      if (position && *position < 0) continue;
      if (!position || static_cast<size_t>(*position) >= devices.size()) {
        throw Error(cat("the case sets ", change_of(variable, own(variable)), ", but has ",
                        count_of(devices.size(), "GPU")),
                    "its own list counts from 0 within the devices that GPUS gives it");
      }
      entry = devices[static_cast<size_t>(*position)];
    }
    return *entries;
  }

  /// The indices are those of the inherited order. A process gets an order of its own only if its
  /// devices can be named under that.
  void settle_order(Strings& devices, Strings& result) const {
    auto order = value_in(given_.inherited, kCudaDeviceOrder);
    const auto wanted = own_.find(kCudaDeviceOrder);
    if (wanted != own_.end()) {
      const char* const usual = "FASTEST_FIRST";
      if (wanted->second.value_or(usual) == order.value_or(usual) || rename(devices))
        order = wanted->second;
    }
    if (order || wanted != own_.end()) result.push_back(change_of(kCudaDeviceOrder, order));
  }

  /// Gives the devices their names under another order, and says whether each has one.
  bool rename(Strings& devices) const {
    Strings names;
    for (const std::string& device : devices) {
      const auto name = is_digits(device) ? value_in(reordered_names_, device) : device;
      if (!name) return false;
      names.push_back(*name);
    }
    devices = std::move(names);
    return true;
  }

  /// The further lists count within ROCr's, and ROCm's profiling library may abort if they differ.
  /// So each that is set at all gets the same value.
  void add_lists_after_rocr(Strings& result) {
    Strings positions;
    for (size_t position = 0; position < seen_; ++position) positions.push_back(cat(position));
    positions = within(positions, own(kHipList)    ? kHipList
                                  : own(kCudaList) ? kCudaList
                                                   : kOpenClList);
    seen_ = positions.size();
    const std::string list = join(positions, ",");
    result.push_back(change_of(kHipList, list));
    for (const char* name : {kCudaList, kOpenClList}) {
      if (own_.count(name) != 0 && !own(name)) {
        result.emplace_back(name);
      } else if (own(name) || value_in(given_.inherited, name)) {
        result.push_back(change_of(name, list));
      }
    }
  }

  const Visibility& given_;
  const Strings& reordered_names_;
  const Vendor vendor_;
  /// The device variables that the process changes. One that it removes has no value.
  std::map<std::string, std::optional<std::string>, std::less<>> own_;
  size_t seen_ = 0;  ///< The number of devices that the latest `changes` show.
};

}  // namespace

const Strings& device_variables(Vendor vendor) {
  static const Strings nvidia = {kCudaList, std::string(kCudaDeviceOrder)};
  if (vendor == Vendor::Nvidia) return nvidia;
  static const Strings amd = {kRocrList, kHipList, kCudaList, kOpenClList};
  static const Strings ascend = visibility_variables(Vendor::Ascend);
  return vendor == Vendor::Amd ? amd : ascend;
}

std::optional<Strings> allowed_devices(Vendor vendor, const VariableReader& inherited) {
  if (vendor == Vendor::Amd) return allowed_amd_devices(inherited);
  return entries_of(inherited(device_variables(vendor).front()));
}

std::optional<Visibility> visibility_under(Vendor vendor, const Strings& ids,
                                           const VariableReader& inherited) {
  const auto allowed = allowed_devices(vendor, inherited);
  if (allowed && allowed->empty()) return std::nullopt;
  const Strings& variables = device_variables(vendor);
  Visibility visibility{variables.front(), {}};
  for (const std::string& id : ids) {
    const auto position = index_in(id);
    if (!allowed) {
      visibility.devices.push_back(position ? id : uuid_for_id(id));
    } else if (position && *position < allowed->size()) {
      visibility.devices.push_back((*allowed)[*position]);
    } else {
      throw Error(
          cat("the case was given the GPU at position ", id, ", but only ", join(*allowed, ","),
              " may be used"),
          "the devices of a resource spec or of GPU_SHARDING_DEVICE count from 0 within that list");
    }
  }
  for (auto name = variables.begin() + 1; name != variables.end(); ++name) {
    if (const auto value = inherited(*name))
      visibility.inherited.push_back(change_of(*name, value));
  }
  return visibility;
}

bool may_change(const Process& process, std::string_view variable) {
  for (const std::string& change : process.environment) {
    if (variable_of(change) == variable) return true;
  }
  size_t at = 0;
  while (const auto call = find_env_call(process.command, at)) {
    at = call->end;
    const auto is_to_it = [&](const auto& change) { return change.variable() == variable; };
    if (call->clears || has_any(call->changes, is_to_it)) return true;
  }
  return false;
}

void bind_devices(Process& process, const Visibility& given, const Strings& reordered_names) {
  Binding binding(given, reordered_names);
  Strings others;
  for (std::string& change : process.environment) {
    if (!binding.take(change)) others.push_back(std::move(change));
  }
  const Strings changes = binding.changes();
  size_t at = 0;
  while (const auto call = find_env_call(process.command, at))
    at = binding.rewrite(process.command, *call);
  Strings& environment = process.environment = binding.allocation_variables();
  environment.insert(environment.end(), changes.begin(), changes.end());
  environment.insert(environment.end(), others.begin(), others.end());
}

}  // namespace gpu_sharding
