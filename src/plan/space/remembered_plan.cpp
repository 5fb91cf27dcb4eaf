#include "plan/space/remembered_plan.h"

#include <cstring>

#include "device/profile.h"
#include "plan/apply_rules.h"
#include "plan/costs.h"

namespace gpu_sharding {
namespace {

std::string machine_text(const Machine& machine) {
  std::string text = cat(
      static_cast<int>(machine.basis), machine.forgives_unknown_facts ? "?" : "!",
      machine.exact_spelling ? machine.exact_spelling->text() : "", " ", machine.device_count());
  Profile profile;
  if (!machine.devices.empty()) profile.devices.push_back(machine.devices[0]);
  for (const DeviceGroup& group : machine.groups) {
    text += cat(" ", group.ids.size(), group.is_on_request ? "?" : "!");
    profile.devices.push_back(group.device);
  }
  for (Device& device : profile.devices) {
    device.id.clear();
    device.uuid.reset();
  }
  return text + profile_to_json(profile).dump();
}

uint64_t key_of(const Matrix& matrix, const Plan& plan) {
  const Settings& settings = plan.settings;
  const bool reads_timings = settings.timings && matrix.has_budget();
  uint64_t key = matrix.declarations_hash;
  const auto add = [&](const std::string& text) { key = scramble(hash_text(text, key)); };
  add(cat(matrix.label, " ", settings.seed, " ", settings.round, " ",
          static_cast<int>(settings.large), " ", reads_timings ? settings.timings->hash() : 0, " ",
          settings.kept ? settings.kept->hash() : 0));
  add(machine_text(plan.machine));
  for (const Axis& axis : matrix.axes) {
    for (const std::string& label : axis.labels) add(label);
  }
  for (const Parameter& parameter : matrix.parameters) {
    add(parameter.name);
    for (const Cell& cell : parameter.cells) add(cat(cell.value.source(), " ", cell.text));
  }
  return key;
}

void add_count(Memory::Words& words, double count) {
  words.resize(words.size() + 2);
  std::memcpy(&words[words.size() - 2], &count, sizeof count);
}

double take_count(const uint32_t*& word) {
  double count = 0;
  std::memcpy(&count, std::exchange(word, word + 2), sizeof count);
  return count;
}

}  // namespace

// The words are each level's possible pairs, the number of kinds, each kind's count and example,
// and then each listed case's levels and rows.
void remember_plan(const MatrixPlan& part, const Plan& plan, const Memory& memory) {
  constexpr size_t kMostWords = 4'000'000;
  Rows rows(part.matrix->axes.size());
  if (part.cases.size() * rows.size() > kMostWords || part.count_unlisted() == 0) return;
  Memory::Words words(part.possible_pairs->begin(), part.possible_pairs->end());
  words.push_back(static_cast<uint32_t>(part.unlisted.size()));
  for (const Unlisted& kind : part.unlisted) {
    add_count(words, kind.count);
    words.insert(words.end(), kind.example.begin(), kind.example.end());
  }
  for (CaseNumber number = 0; number < part.cases.size(); ++number) {
    part.set->read_rows(number, rows);
    words.push_back(part.cases[number].levels);
    words.insert(words.end(), rows.begin(), rows.end());
  }
  memory.remember(key_of(*part.matrix, plan), words);
}

std::optional<MatrixPlan> recall_plan(const Matrix& matrix, const Plan& plan,
                                      const Memory& memory) {
  const auto words = memory.recall(key_of(matrix, plan));
  if (!words) return std::nullopt;
  const uint32_t* word = words->data();
  const auto take = [&](size_t count) {
    word += count;
    return Rows(word - count, word);
  };
  const Rows pairs = take(matrix.levels.size());
  std::vector<Unlisted> unlisted(*word++);
  for (Unlisted& kind : unlisted) {
    kind.count = take_count(word);
    kind.example = take(matrix.axes.size());
    kind.plan = plan_of(matrix, kind.example, plan.machine, plan.settings);
  }
  CaseList cases(matrix);
  std::vector<LevelSet> levels;
  while (word != words->data() + words->size()) {
    levels.push_back(*word++);
    cases.add(take(matrix.axes.size()));
  }
  MatrixPlan part = apply_rules(std::move(cases).finish(), plan.machine, plan.settings);
  for (size_t number = 0; number < levels.size(); ++number)
    part.cases[number].levels = levels[number];
  part.unlisted = std::move(unlisted);
  part.possible_pairs.emplace(pairs.begin(), pairs.end());
  part.cost_scale = cost_scale_of(matrix, plan);
  estimate_costs_for_budgets(part, plan);  // A group's budget is still to be spent.
  return part;
}

}  // namespace gpu_sharding
