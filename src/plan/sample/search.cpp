#include "plan/sample/search.h"

#include <numeric>

namespace gpu_sharding {
constexpr uint32_t kNoWitness = UINT32_MAX;

uint32_t weight_of(const TupleSpace& space, const TupleSpace::Choice& choice) {
  return 1U << (7 * (space.choices().back().strength - choice.strength));
}

CoverSearch::CoverSearch(const TupleSpace& space, const Cases& pool, const Cases& given,
                         Random& random, std::vector<uint8_t>& is_free)
    : space_(space),
      pool_(pool),
      random_(random),
      is_free_(is_free),
      counts_(space.tuple_count()),
      witnesses_(space.tuple_count(), kNoWitness),
      positions_(space.tuple_count()),
      weights_(space.tuple_count()) {
  for (const CaseNumber number : given) count_in(number);
  for (const CaseNumber number : pool) is_free_[number] = 1;
  // A choice is dropped from the scan once all its tuples have been seen, which most soon are.
  struct Open {
    const TupleSpace::Choice* choice;
    size_t unseen;
  };
  std::vector<Open> open;
  for (const TupleSpace::Choice& choice : space.choices()) {
    const size_t end =
        &choice == &space.choices().back() ? space.tuple_count() : (&choice + 1)->first_tuple;
    open.push_back({&choice, end - choice.first_tuple});
  }
  for (size_t at = 0, seen = 0; at < pool.size() && !open.empty(); ++at) {
    const Point point = space.point(pool[at]);
    const size_t earlier_seen = seen;
    for (size_t i = open.size(); i-- > 0;) {
      const uint32_t tuple = open[i].choice->tuple_of(point);
      if (witnesses_[tuple] != kNoWitness) continue;
      witnesses_[tuple] = pool[at];
      weights_[tuple] = weight_of(space, *open[i].choice);
      if (counts_[tuple] == 0) {
        Cases& list = missing_[open[i].choice->strength - 1];
        positions_[tuple] = static_cast<uint32_t>(list.size());
        list.push_back(tuple);
      }
      --open[i].unseen;
      ++seen;
    }
    const auto is_done = [](const Open& own) { return own.unseen == 0; };
    if (seen > earlier_seen) erase_where(open, is_done);
  }
}

CoverSearch::~CoverSearch() {
  for (const CaseNumber number : pool_) is_free_[number] = 0;
}

CoverSearch::Missing CoverSearch::missing() const {
  Missing sizes{};
  for (size_t i = 0; i < kHighestStrength; ++i) sizes[i] = missing_[i].size();
  return sizes;
}

uint32_t CoverSearch::any_missing_tuple() {
  const Cases& lowest = *std::find_if(missing_.begin(), missing_.end(),
                                      [](const Cases& list) { return !list.empty(); });
  return lowest[random_.below(lowest.size())];
}

const CoverSearch::Point& CoverSearch::point_in(size_t slot) {
  constexpr size_t kMostKept = 4096;
  const size_t at = slot % kMostKept;
  if (at >= recent_points_.size()) recent_points_.resize(at + 1, space_.point(picks_[slot]));
  if (recent_points_[at].number != picks_[slot]) recent_points_[at] = space_.point(picks_[slot]);
  return recent_points_[at];
}

void CoverSearch::count_in(CaseNumber number) {
  const Point point = space_.point(number);
  for (const TupleSpace::Choice& choice : space_.choices()) {
    const uint32_t tuple = choice.tuple_of(point);
    if (counts_[tuple]++ > 0 || witnesses_[tuple] == kNoWitness) continue;
    Cases& list = missing_[choice.strength - 1];
    positions_[list.back()] = positions_[tuple];
    list[positions_[tuple]] = list.back();
    list.pop_back();
  }
}

void CoverSearch::count_out(CaseNumber number) {
  const Point point = space_.point(number);
  for (const TupleSpace::Choice& choice : space_.choices()) {
    const uint32_t tuple = choice.tuple_of(point);
    if (--counts_[tuple] > 0) continue;
    Cases& list = missing_[choice.strength - 1];
    positions_[tuple] = static_cast<uint32_t>(list.size());
    list.push_back(tuple);
  }
  is_free_[number] = 1;
}

void CoverSearch::add(CaseNumber number) {
  count_in(number);
  is_free_[number] = 0;
  picks_.push_back(number);
}

void CoverSearch::replace(size_t slot, CaseNumber number) {
  count_in(number);
  is_free_[number] = 0;
  count_out(picks_[slot]);
  picks_[slot] = number;
}

bool CoverSearch::add_best(size_t tries, const std::function<double(uint32_t, double)>& worth) {
  if (is_complete()) return false;
  std::pair<double, uint32_t> best = {0, 0};
  for (size_t tried = 0; tried < tries; ++tried) {
    // Every fourth candidate has a missing tuple, which makes sure of progress. The others come
    // from the pool in turn, and give a wider choice.
    const CaseNumber number =
        tried % 4 == 0 ? witnesses_[any_missing_tuple()] : pool_[next_in_pool_++ % pool_.size()];
    if (is_free_[number] == 0) continue;
    const Point point = space_.point(number);
    double gain = 0;
    for (const TupleSpace::Choice& choice : space_.choices()) {
      const uint32_t tuple = choice.tuple_of(point);
      if (counts_[tuple] == 0) gain += weights_[tuple];
    }
    if (worth) gain = worth(number, gain);
    if (gain > best.first) best = {gain, number};
  }
  if (best.first > 0) add(best.second);
  return best.first > 0;
}

/// Gives the point its number, if it is a case of the pool that is not picked. Says whether it is.
bool CoverSearch::settle_on_free_case(Point& point) const {
  const auto number = space_.find(point);
  if (!number || is_free_[*number] == 0) return false;
  point.number = *number;
  return true;
}

/// Returns the weight that is won, less the weight that is lost. The two points differ on no axis
/// but those in `axes`.
int64_t CoverSearch::gain_of_exchange(const Point& out, const Point& in, uint64_t axes) const {
  int64_t gain = 0;
  for (const TupleSpace::Choice& choice : space_.choices()) {
    if ((choice.axes & axes) == 0) continue;
    const uint32_t lost = choice.tuple_of(out);
    const uint32_t won = choice.tuple_of(in);
    if (counts_[won] == 0) gain += weights_[won];
    if (counts_[lost] == 1 && lost != won) gain -= weights_[lost];
  }
  return gain;
}

/// Changes a pick as little as it takes to give it the tuple and keep it in the pool. It tries at
/// most 128 picks, so that a step costs the same in a large sample. A pick that must change on
/// several axes seldom wins, so only one in four of those is weighed. `resting` is the pick that
/// changed last, which must not simply change back.
std::optional<CoverSearch::Exchange> CoverSearch::best_exchange(uint32_t tuple,
                                                                std::optional<size_t> resting,
                                                                int64_t& effort) {
  constexpr size_t kMostSlotsTried = 128;
  const TupleSpace::Choice& choice = space_.choice_of(tuple);
  const Point target = space_.point(witnesses_[tuple]);
  const size_t movable = picks_.size() - fixed_;
  const size_t start = random_.below(movable);
  std::optional<Exchange> best;
  Point in;
  for (size_t tried = 0; tried < std::min(movable, kMostSlotsTried); ++tried) {
    const size_t slot = fixed_ + (start + tried) % movable;
    const Point& out = point_in(slot);
    in = out;
    uint64_t changed = 0;
    const auto copy = [&](size_t axis) {
      if (in.axes[axis].value != target.axes[axis].value) changed |= TupleSpace::bit_of(axis);
      in.axes[axis] = target.axes[axis];
    };
    for (uint32_t i = 0; i < choice.strength; ++i) copy(choice.positions[i]);
    effort -= static_cast<int64_t>(space_.axis_count());
    const bool is_far = (changed & (changed - 1)) != 0;
    if (slot == resting || (best && is_far && random_.below(4) != 0)) continue;
    for (size_t axis = random_.below(space_.axis_count()); !settle_on_free_case(in); ++axis)
      copy(axis % space_.axis_count());
    const int64_t gain = gain_of_exchange(out, in, changed);
    effort -= static_cast<int64_t>(space_.choices().size());
    if (!best || gain > best->gain) best = {slot, in, gain};
  }
  return best;
}

// The search first takes only exchanges that lose nothing, and gives up after 20 fruitless steps
// for each missing tuple. Once at most 16 tuples are missing it wanders: it takes the best exchange
// even at a loss, and makes a tuple weigh more each time that it is drawn, which leads out of dead
// ends. It ends with the best picks that it has seen.
void CoverSearch::improve(int64_t& effort) {
  constexpr size_t kMissingAtMostWhenWandering = 16;
  std::optional<std::pair<Missing, Cases>> best;
  std::optional<size_t> last_slot;
  size_t stalled = 0;
  while (effort > 0 && !is_complete() && picks_.size() > fixed_) {
    const Missing before = missing();
    const size_t total = std::accumulate(before.begin(), before.end(), size_t{0});
    if (!best && total <= kMissingAtMostWhenWandering) best = {before, picks_};
    if (!best && ++stalled > 20 * total) break;

    const uint32_t tuple = any_missing_tuple();
    if (best && weights_[tuple] < 1U << 30U)
      weights_[tuple] += weight_of(space_, space_.choice_of(tuple));
    const auto exchange = best_exchange(tuple, best ? last_slot : std::nullopt, effort);
    last_slot.reset();
    if (!exchange || (!best && exchange->gain < 0)) continue;
    replace(exchange->slot, exchange->point.number);
    last_slot = exchange->slot;
    if (missing() < before) stalled = 0;
    if (best && missing() < best->first) best = {missing(), picks_};
  }
  if (best && best->first < missing()) go_back_to(best->second);
}

void CoverSearch::go_back_to(const Cases& picks) {
  for (size_t slot = fixed_; slot < picks_.size(); ++slot) count_out(picks_[slot]);
  picks_.resize(fixed_);
  for (size_t slot = fixed_; slot < picks.size(); ++slot) add(picks[slot]);
}

}  // namespace gpu_sharding
