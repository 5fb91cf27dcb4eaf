#include "report/status.h"

#include "base/number.h"
#include "plan/jobs.h"
#include "plan/reasons.h"

namespace gpu_sharding {
namespace {

std::string skip_reason(const Plan& plan, const Case& current, const CasePlan& planned,
                        const Eligibility& eligibility, Skip skip) {
  const Settings& settings = plan.settings;
  if (eligibility.barred) return barred_reason(current, eligibility, *eligibility.barred);
  if (skip >= Skip::Where) return spared_reason(settings, skip);
  if (skip == Skip::Sampled) return "randomly";
  if (skip == Skip::Shard) return cat("in shard ", planned.shard + 1, "/", settings.sharding.count);
  return outside_level_reason(settings);
}

/// Returns the entries of the case's first `ARCH` list that let it run. Without a list, it returns
/// the architectures of its devices.
Strings runnable_archs(const Machine& machine, const Eligibility& eligibility) {
  Strings archs;
  const auto add = [&](const std::string& arch) {
    if (!has(archs, arch)) archs.push_back(arch);
  };
  for (size_t group = 0; group < machine.groups.size(); ++group) {
    if ((eligibility.groups >> group & 1U) == 0) continue;
    const Device& device = machine.groups[group].device;
    if (eligibility.archs.empty()) {
      add(machine.exact_spelling ? machine.exact_spelling->text() : device.arch);
      continue;
    }
    for (const Arch& arch : eligibility.archs.front()->archs) {
      if (arch.matches(device, machine.exact_spelling)) add(arch.text());
    }
  }
  return archs;
}

Json value_to_json(const Value& value) {
  if (value.has_items()) {
    Json::Array items;
    for (const Value& item : value.items()) items.push_back(value_to_json(item));
    return items;
  }
  switch (value.kind()) {
    case Value::Kind::Bool: return value.truthy();
    case Value::Kind::Integer: return value.whole();
    case Value::Kind::Float: return value.number();
    case Value::Kind::String: return value.string();
    default: return {};
  }
}

}  // namespace

std::string case_status(const Plan& plan, const Case& current, const CasePlan& planned,
                        const Eligibility& eligibility) {
  if (const auto skip = plan.skip_of(planned)) {
    return "SKIPPED:" +
           replace_all(skip_reason(plan, current, planned, eligibility, *skip), "\n", " ");
  }
  if (!planned.on_gpu) return "SELECTED:host";
  if (eligibility.demand.has_own_gpus) return "SELECTED:own GPUs";
  return "SELECTED:SMs " + join(runnable_archs(plan.machine, eligibility), ",");
}

Json::Object case_to_json(const Plan& plan, const Case& current, const CasePlan& planned,
                          const Eligibility& eligibility) {
  Json::Object parameters;
  for (size_t slot = 0; slot < current.matrix().parameters.size(); ++slot) {
    parameters.emplace_back(current.matrix().parameters[slot].name,
                            value_to_json(current.bindings().cells[slot]->value));
  }
  const auto skip = plan.skip_of(planned);
  const bool taken = planned.levels != 0;
  return {{"name", current.name()},
          {"matrix", current.matrix().name},
          {"parameters", parameters},
          {"selected", !skip},
          {"skip", skip ? Json(skip_label(*skip)) : Json()},
          {"reason", skip ? Json(skip_reason(plan, current, planned, eligibility, *skip)) : Json()},
          {"levels", level_names(plan.settings.levels, planned.levels)},
          {"shard", taken ? Json(planned.shard + 1) : Json()},
          {"cost", taken ? Json(double{planned.cost}) : Json()},
          {"large", planned.large},
          {"xfail", taken && xfail_rule(current) != nullptr}};
}

Json count_to_json(double count) {
  return is_exact(count) ? Json(static_cast<int64_t>(count)) : Json(count);
}

}  // namespace gpu_sharding
