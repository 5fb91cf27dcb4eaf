#include "plan/tally.h"

#include <array>

#include "base/number.h"

namespace gpu_sharding {

namespace {

void count_test(Tally& tally, const CasePlan& planned, double count, bool runs_in_some_shard) {
  if (planned.on_gpu && planned.barred.value_or(Skip::Large) == Skip::Large)
    tally.fitting_gpu_cases += count;
  if (!runs_in_some_shard) return;
  for (size_t level = 0; level < tally.by_level.size(); ++level) {
    if ((planned.levels & level_bit(level)) != 0) ++tally.by_level[level];
  }
}

}  // namespace

void Tally::add(std::optional<Skip> skip, double count) {
  cases += count;
  if (skip) {
    skipped[*skip] += count;
  } else {
    running += static_cast<size_t>(count);
  }
}

double Tally::valid() const {
  auto count = static_cast<double>(running);
  for (const auto& [skip, number] : skipped) count += skip == Skip::Invalid ? 0 : number;
  return count;
}

std::string Tally::reasons() const {
  constexpr std::array<const char*, 11> kWords = {"marked to skip",
                                                  "invalid",
                                                  "for other architectures",
                                                  "in need of more devices or memory",
                                                  "left out by GPU_SHARDING_LARGE",
                                                  "outside the level",
                                                  "not sampled",
                                                  "in other shards",
                                                  "left out by GPU_SHARDING_WHERE",
                                                  "left out by GPU_SHARDING_BUDGET",
                                                  "reused"};
  Strings parts;
  for (const auto& [skip, number] : skipped) {
    parts.push_back(cat(format_amount(number), " ", kWords[static_cast<size_t>(skip)]));
  }
  return join(parts, ", ");
}

Tally tally_of(const Plan& plan) {
  Tally tally;
  tally.by_level.resize(plan.settings.levels.size());
  const bool all_fixtures = has_only(plan.matrices, [](const MatrixPlan& part) {
    return part.count_unlisted([](const CasePlan& planned) { return !planned.serves_fixture; }) ==
               0 &&
           has_only(part.cases, [](const CasePlan& planned) { return planned.serves_fixture; });
  });
  for (const MatrixPlan& part : plan.matrices) {
    part.for_each_kind([&](const CasePlan& planned, double count) {
      tally.add(plan.skip_of(planned), count);
      if (planned.needs_device_fact) tally.needing_device_facts += count;
      if (all_fixtures || !planned.serves_fixture)
        count_test(tally, planned, count, plan.runs_in_some_shard(planned));
    });
  }
  // Tests with GPUs of their own are not barred there, but say nothing for the others.
  if (plan.machine.groups.empty() && plan.machine.basis != Machine::Basis::AnyDevice)
    tally.fitting_gpu_cases = 0;
  return tally;
}

bool lacks_usable_device(const Plan& plan, const Tally& tally) {
  return tally.count(Skip::Arch) + tally.count(Skip::Resources) > 0 &&
         (tally.fitting_gpu_cases == 0 || plan.machine.has_lost_a_vendor());
}

}  // namespace gpu_sharding
