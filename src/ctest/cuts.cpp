#include "ctest/cuts.h"

#include <numeric>
#include <queue>

#include "base/hash.h"
#include "plan/costs.h"

namespace gpu_sharding {
namespace {

double batch_cost(const Load& load) {
  return load.cost / static_cast<double>(load.batches);
}

/// Returns when the last batch ends, if CTest starts the longest first and each on the device that
/// is free first.
double end_of(std::vector<Load*> loads, size_t devices) {
  sort_by(loads, [](const Load* a, const Load* b) { return batch_cost(*a) > batch_cost(*b); });
  std::vector<double> ends(devices);
  for (const Load* load : loads) {
    // The time of a case that has its own process includes the context.
    const double seconds = batch_cost(*load) + (load->cases > 1 ? kSecondsForContext : 0);
    for (size_t batch = 0; batch < load->batches; ++batch)
      *std::min_element(ends.begin(), ends.end()) += seconds;
  }
  return *std::max_element(ends.begin(), ends.end());
}

}  // namespace

// One more batch for the load with the longest can make things worse before they get better: four
// devices take as long for five equal batches as for eight. So this looks several steps ahead, and
// goes back to the best. Each batch costs a context, so a step has to gain 2%.
void spread_over_devices(const std::vector<Load*>& loads, size_t devices) {
  constexpr double kWorthwhile = 0.98;
  if (devices < 2) return;
  double total = 0;
  for (const Load* load : loads) total += load->cost;
  std::optional<double> best;
  std::vector<Load*> steps;  // These loads have gained a batch since the best cut.
  while (steps.size() < 3 * devices) {
    Load* longest = nullptr;
    for (Load* load : loads) {
      if (load->batches < load->cases &&
          (longest == nullptr || batch_cost(*load) > batch_cost(*longest)))
        longest = load;
    }
    if (longest == nullptr ||
        batch_cost(*longest) < (1 - kWorthwhile) * total / static_cast<double>(devices))
      break;
    if (!best) best = end_of(loads, devices);
    ++steps.emplace_back(longest)->batches;
    if (const double end = end_of(loads, devices); end < kWorthwhile * *best) {
      best = end;
      steps.clear();
    }
  }
  for (Load* load : steps) --load->batches;
}

Cut cut_in_order(size_t cases, size_t size) {
  Cut cut((cases + size - 1) / size);
  for (uint32_t at = 0; at < cases; ++at) cut[at / size].push_back(at);
  return cut;
}

Cut cut_by_dealing(size_t cases, size_t batches) {
  Cut cut(batches);
  // Each round starts at a random batch, or one would get every case with the same last value.
  for (uint32_t at = 0; at < cases; ++at)
    cut[(at + scramble(at / batches) % batches) % batches].push_back(at);
  return cut;
}

// This is the greedy rule "longest processing time first".
Cut cut_by_cost(const std::vector<float>& costs, size_t batches, size_t most) {
  std::vector<uint32_t> order(costs.size());
  std::iota(order.begin(), order.end(), 0);
  sort_by(order, [&](uint32_t a, uint32_t b) { return costs[a] > costs[b]; });
  using Fill = std::tuple<double, size_t, size_t>;  // A batch's cost, size and number.
  std::priority_queue<Fill, std::vector<Fill>, std::greater<>> open;
  for (size_t batch = 0; batch < batches; ++batch) open.emplace(0, 0, batch);
  Cut cut(batches);
  for (const uint32_t at : order) {
    const auto [cost, size, batch] = open.top();
    open.pop();
    cut[batch].push_back(at);
    if (size + 1 < most) open.emplace(cost + costs[at], size + 1, batch);
  }
  for (auto& batch : cut) std::sort(batch.begin(), batch.end());
  return cut;
}

}  // namespace gpu_sharding
