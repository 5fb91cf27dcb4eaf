#include "plan/eligibility.h"

namespace gpu_sharding {
namespace {

bool mark_applies(const Mark& mark, const Case& current) {
  if (mark.rows) return mark.rows->marked[current.row(mark.rows->axis)];
  return current.satisfies(mark.condition);
}

const Template* reason_of(const std::optional<Template>& reason) {
  return reason ? &*reason : nullptr;
}

}  // namespace

Skip skip_for(Rule rule) {
  switch (rule) {
    case Rule::SkipMark: return Skip::Marked;
    case Rule::Invalid: return Skip::Invalid;
    case Rule::Arch: return Skip::Arch;
    case Rule::Resources:
    case Rule::NeedsDeviceFact: return Skip::Resources;
    case Rule::Large:
    case Rule::NotLarge: return Skip::Large;
    case Rule::Pool: return Skip::Sampled;
    default: return Skip::Level;
  }
}

uint8_t Eligibility::first_group() const {
  uint8_t group = 0;
  while (groups != 0 && (groups >> group & 1U) == 0) ++group;
  return group;
}

RuleEvaluator::RuleEvaluator(const Machine& machine, const Settings& settings)
    : machine_(machine), settings_(settings) {}

const Eligibility& RuleEvaluator::evaluate(Case& current) {
  const size_t groups = machine_.groups.size();
  current.bind(0);
  evaluate_on(current, (GroupSet{1} << groups) - 1);
  if (groups < 2 || !current.bindings().device_was_read) return result_;
  // If every group bars the case, one extra pass returns to the first group, to report its reason.
  for (size_t round = 0; round <= groups; ++round) {
    current.bind(round % groups);
    evaluate_on(current, GroupSet{1} << (round % groups));
    if (!result_.barred) break;
  }
  return result_;
}

void RuleEvaluator::evaluate_on(const Case& current, GroupSet groups) {
  result_.levels.clear();
  result_.archs.clear();
  result_.demand = {};
  result_.groups = groups;
  result_.large = false;
  if (current.adopted() != nullptr && current.adopted()->unbuilt_target()) {
    result_.barred.reset();
    result_.demand.gpus = 0;
    result_.levels.assign(settings_.levels.size(), {Rule::Unbuilt});
    return;
  }
  try {
    result_.barred = bar(current);
    for (size_t level = 0; !result_.barred && level < settings_.levels.size(); ++level) {
      result_.levels.push_back(decide(current, level));
    }
  } catch (const UnknownFact&) {
    if (!machine_.forgives_unknown_facts) throw;
    result_.barred = Decision{Rule::NeedsDeviceFact, &current.matrix().place};
    result_.levels.clear();
  }
}

std::optional<Decision> RuleEvaluator::bar(const Case& current) {
  if (const auto decision = bar_by_marks_and_validity(current)) return decision;
  if (const auto decision = bar_by_machine(current)) return decision;
  for (const Condition& large : current.matrix().large) {
    if (!current.satisfies(large)) continue;
    result_.large = true;
    if (settings_.large == LargeCases::Exclude) return Decision{Rule::Large, &large.place};
    return std::nullopt;
  }
  if (settings_.large == LargeCases::Only) return Decision{Rule::NotLarge};
  return std::nullopt;
}

std::optional<Decision> RuleEvaluator::bar_by_marks_and_validity(const Case& current) {
  for (const Mark& mark : current.matrix().marks) {
    if (mark.skip && mark_applies(mark, current)) {
      return Decision{Rule::SkipMark, &mark.condition.place, reason_of(mark.skip)};
    }
  }
  for (const InvalidRule& rule : current.matrix().invalid) {
    if (current.satisfies(rule.condition)) {
      return Decision{Rule::Invalid, &rule.condition.place, reason_of(rule.reason)};
    }
  }
  return std::nullopt;
}

std::optional<Decision> RuleEvaluator::bar_by_machine(const Case& current) {
  const Matrix& matrix = current.matrix();
  for (const Mark& mark : matrix.marks) {
    if (mark.arch && mark_applies(mark, current)) result_.archs.push_back(&*mark.arch);
  }
  const auto& own = current.options().arch;
  if (result_.archs.empty() && own && (!own->inherited || demand_of(current).is_on_gpu())) {
    result_.archs.push_back(&*own);
  }
  const bool fits_anything = machine_.basis == Machine::Basis::AnyDevice;
  GroupSet matching = ~GroupSet{0};
  for (const ArchList* list : result_.archs) {
    matching &= groups_matching(*list);
    result_.groups &= matching;
    if (result_.groups == 0 && !fits_anything) return Decision{Rule::Arch, &list->place};
  }
  result_.demand = demand_of(current);
  if (result_.demand.gpus == 0 || fits_anything) return std::nullopt;
  // A case asks for an integrated GPU with ARCH lists that match no discrete one.
  bool asks_for_integrated = !result_.archs.empty();
  for (size_t group = 0; group < machine_.groups.size(); ++group) {
    if ((matching >> group & 1U) != 0 && !machine_.groups[group].is_on_request)
      asks_for_integrated = false;
  }
  for (size_t group = 0; group < machine_.groups.size(); ++group) {
    // A program is built for one vendor, so a case without an ARCH list runs only on the vendor of
    // the first device.
    const DeviceGroup& candidate = machine_.groups[group];
    const bool foreign =
        result_.archs.empty() && candidate.device.vendor != machine_.devices[0].vendor;
    const bool unasked = candidate.is_on_request && !asks_for_integrated;
    if (foreign || unasked || !result_.demand.fits(candidate))
      result_.groups &= ~(GroupSet{1} << group);
  }
  if (result_.groups == 0) return Decision{Rule::Resources, &matrix.place};
  return std::nullopt;
}

Decision RuleEvaluator::decide(const Case& current, size_t level) const {
  for (const Mark& mark : current.matrix().marks) {
    if ((mark.exclude & level_bit(level)) != 0 && mark_applies(mark, current)) {
      return {Rule::ExcludeMark, &mark.condition.place};
    }
  }
  if (const Mark* mark = including_mark(current, level_bit(level))) {
    return {Rule::IncludeMark, &mark->condition.place};
  }
  const LevelRule& rule = current.matrix().levels[level];
  if (rule.filter && !current.evaluate(*rule.filter).truthy()) return {Rule::Filter, &rule.place};
  const auto* ratio = std::get_if<Ratio>(&rule.share);
  if (ratio != nullptr && ratio->is_zero()) return {Rule::RatioZero, &rule.place};
  return {ratio != nullptr && ratio->is_one() ? Rule::RatioOne : Rule::Pool, &rule.place};
}

/// Returns the mark that includes the case in the level, or null. One mark with `WHEN` is enough,
/// but marks on values include a case only if every axis has one that applies.
const Mark* RuleEvaluator::including_mark(const Case& current, LevelSet level) const {
  const Matrix& matrix = current.matrix();
  const auto find = [&](std::optional<size_t> axis) -> const Mark* {
    for (const Mark& mark : matrix.marks) {
      const auto marked_axis = mark.rows ? std::optional(mark.rows->axis) : std::nullopt;
      if ((mark.include & level) != 0 && marked_axis == axis && mark_applies(mark, current)) {
        return &mark;
      }
    }
    return nullptr;
  };
  const Mark* found = find(std::nullopt);
  if (found != nullptr) return found;
  for (size_t axis = 0; axis < matrix.axes.size(); ++axis) {
    if ((found = find(axis)) == nullptr) break;
  }
  return found;
}

GroupSet RuleEvaluator::groups_matching(const ArchList& list) {
  const auto [entry, is_new] = matching_.try_emplace(&list, 0);
  for (size_t group = 0; is_new && group < machine_.groups.size(); ++group) {
    for (const Arch& arch : list.archs) {
      if (arch.matches(machine_.groups[group].device, machine_.exact_spelling)) {
        entry->second |= GroupSet{1} << group;
      }
    }
  }
  return entry->second;
}

}  // namespace gpu_sharding
