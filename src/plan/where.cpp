#include "plan/where.h"

#include "declare/where.h"
#include "plan/space/examples.h"

namespace gpu_sharding {
namespace {

bool is_wanted_by_where(const Case& current, const Machine& machine) {
  // It stands for tests whose names and labels are not known.
  if (current.adopted() != nullptr && current.adopted()->unbuilt_target()) return true;
  const auto& where = current.matrix().where;
  try {
    return where && current.evaluate(*where).truthy();
  } catch (const UnknownFact& error) {
    if (machine.forgives_unknown_facts) return true;
    throw about_where(error);
  } catch (const Error& error) {
    throw about_where(error);
  }
}

}  // namespace

void excuse_missing_devices(Plan& plan, MatrixPlan& part) {
  for_each_case(plan, part, lacks_device, [&](const Case& current, const CasePlan&) {
    try {
      if (!is_wanted_by_where(current, plan.machine))
        part.cases[current.number()].barred = Skip::Where;
    } catch (const Error&) {
      // Without a device, the expression may have no value.
    }
  });
}

void apply_where(Plan& plan, const Ties& ties) {
  if (!plan.settings.where) return;
  for (MatrixPlan& part : plan.matrices) {
    excuse_missing_devices(plan, part);
    const auto& where = part.matrix->where;
    part.are_unlisted_unwanted =
        part.count_unlisted(lacks_device) > 0 &&
        (!where ||
         !(reads_device(*where) || may_hold_anywhere(*where, *part.matrix, plan.machine)));
    for_each_case(
        plan, part, [](const CasePlan& planned) { return planned.levels != 0; },
        [&](const Case& current, const CasePlan&) {
          if (!is_wanted_by_where(current, plan.machine))
            part.cases[current.number()].cut = Skip::Where;
        });
  }
  for (const Tie& tie : ties) {
    if (has_only(tie, [](const CasePlan* member) { return member->cut; })) continue;
    for (CasePlan* member : tie) member->cut.reset();
  }
  for (MatrixPlan& part : plan.matrices) {
    for (CasePlan& planned : part.cases) planned.levels = planned.cut ? 0 : planned.levels;
  }
}

}  // namespace gpu_sharding
