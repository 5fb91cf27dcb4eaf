#include "results/rosters.h"

#include <unordered_map>
#include <unordered_set>

namespace gpu_sharding {
namespace {

/// Some of the cases of one roster.
struct RosterPart {
  const Roster* roster;
  std::set<uint32_t> shards = {};
  const Strings* selected = nullptr;  ///< If it is set, the part has only these names.
  bool has_left_out = false;

  void for_each_case(const std::function<void(const Roster::Matrix&, size_t)>& visit) const {
    std::unordered_set<std::string_view> names;
    if (selected != nullptr) names.insert(selected->begin(), selected->end());
    for (const Roster::Matrix& matrix : roster->matrices) {
      for (size_t index = 0; index < matrix.size(); ++index) {
        const auto* planned = std::get_if<Roster::InShard>(&matrix.placements[index]);
        if (planned == nullptr
                ? has_left_out
                : shards.count(planned->shard) != 0 &&
                      (selected == nullptr || names.count(matrix.case_name(index)) != 0))
          visit(matrix, index);
      }
    }
  }
};

RosterPart part_of(const Journal& journal) {
  const auto& selected = journal.closing.selected;
  return {journal.roster.get(), {}, selected ? &*selected : nullptr};
}

/// Gathers one matrix's cases from several rosters. Rows are matched by their labels, because a
/// listing program may give them in another order on each machine.
class MatrixJoiner {
 public:
  explicit MatrixJoiner(const Roster::Matrix& like) : numbers_(like.axes.size()) {
    joined_ = {like.name, like.label, like.is_fixture};
    joined_.is_adopted = like.is_adopted;
    joined_.axes.resize(like.axes.size());
    for (const Roster::Parameter& parameter : like.parameters)
      joined_.parameters.push_back({parameter.name, parameter.axis, {}, parameter.declared});
  }

  void add(const Roster::Matrix& from, size_t index) {
    for (size_t axis = 0; axis < from.axes.size(); ++axis)
      joined_.rows.push_back(number_for(from, axis, from.row_of(index, axis)));
    joined_.placements.push_back(from.placements[index]);
    joined_.is_partial = joined_.is_partial || from.is_partial;
  }

  Roster::Matrix take() {
    for (size_t axis = 0; axis < joined_.axes.size(); ++axis) sort_rows(axis);
    const size_t width = joined_.axes.size();
    const std::vector<uint32_t> rows = std::exchange(joined_.rows, {});
    const auto placements = std::exchange(joined_.placements, {});
    const auto is_before = [&](size_t a, size_t b) {
      const uint32_t* const first = rows.data();
      return std::lexicographical_compare(first + a * width, first + (a + 1) * width,
                                          first + b * width, first + (b + 1) * width);
    };
    std::optional<size_t> last;
    for (const size_t index : sorted_numbers(placements.size(), is_before)) {
      if (last && !is_before(*last, index)) continue;
      joined_.add_case({rows.data() + index * width, rows.data() + (index + 1) * width},
                       placements[index]);
      last = index;
    }
    return std::move(joined_);
  }

 private:
  uint32_t number_for(const Roster::Matrix& from, size_t axis, size_t row) {
    Roster::Axis& own = joined_.axes[axis];
    const auto [entry, is_new] =
        numbers_[axis].try_emplace(from.axes[axis].labels[row], own.labels.size());
    if (!is_new) return entry->second;
    own.labels.push_back(from.axes[axis].labels[row]);
    own.positions.push_back(from.axes[axis].positions[row]);
    for (size_t slot = 0; slot < from.parameters.size(); ++slot) {
      if (from.parameters[slot].axis == axis)
        joined_.parameters[slot].values.push_back(from.parameters[slot].values[row]);
    }
    return entry->second;
  }

  void sort_rows(size_t axis) {
    Roster::Axis& own = joined_.axes[axis];
    const auto order = sorted_numbers(
        own.labels.size(), [&](size_t a, size_t b) { return own.positions[a] < own.positions[b]; });
    rearrange(own.labels, order);
    rearrange(own.positions, order);
    for (Roster::Parameter& parameter : joined_.parameters) {
      if (parameter.axis == axis) rearrange(parameter.values, order);
    }
    std::vector<uint32_t> places(order.size());
    for (uint32_t place = 0; place < order.size(); ++place) places[order[place]] = place;
    for (size_t at = axis; at < joined_.rows.size(); at += joined_.axes.size())
      joined_.rows[at] = places[joined_.rows[at]];
  }

  Roster::Matrix joined_;
  std::vector<std::unordered_map<std::string_view, uint32_t>> numbers_;  ///< By axis and label.
};

/// Returns text that is the same for two matrices if their cases can be joined.
std::string shape_of(const Roster::Matrix& matrix) {
  std::string shape = cat(matrix.name, "\n", matrix.label, "\n", matrix.axes.size());
  for (const Roster::Parameter& parameter : matrix.parameters) shape += cat(" ", parameter.axis);
  return shape;
}

std::vector<RosterPart> parts_to_join(const std::vector<const Journal*>& journals,
                                      const ShardReruns& reruns) {
  std::vector<RosterPart> parts;
  std::map<std::pair<const Roster*, const Strings*>, size_t> numbers;
  const auto part_like = [&](const RosterPart& like) -> RosterPart& {
    const auto [entry, is_new] = numbers.try_emplace({like.roster, like.selected}, parts.size());
    return is_new ? parts.emplace_back(like) : parts[entry->second];
  };
  std::set<uint32_t> covered;
  for (const Journal* journal : journals) {
    for (const uint32_t shard : journal->header->shards) {
      if (reruns.is_replaced(*journal->header, shard)) continue;
      part_like(part_of(*journal)).shards.insert(shard);
      covered.insert(shard);
    }
  }
  const Roster* with_reasons = nullptr;
  for (const Journal* journal : journals) {
    const Roster* roster = journal->roster.get();
    if (with_reasons == nullptr && !roster->reasons.empty()) with_reasons = roster;
    if (journal->header->is_open || covered.size() >= journal->header->shard_count) continue;
    for (const uint32_t shard : roster->shards) {
      if (covered.insert(shard).second) part_like({roster}).shards.insert(shard);
    }
  }
  // This part comes last, so that a case which any roster plans is planned.
  if (with_reasons != nullptr) parts.push_back({with_reasons, {}, nullptr, true});
  return parts;
}

}  // namespace

void for_each_own_case(const Journal& journal,
                       const std::function<void(const std::string&, uint32_t)>& visit) {
  if (!journal.roster) return;
  RosterPart part = part_of(journal);
  part.shards.insert(journal.header->shards.begin(), journal.header->shards.end());
  part.for_each_case([&](const Roster::Matrix& matrix, size_t index) {
    visit(matrix.case_name(index), std::get<Roster::InShard>(matrix.placements[index]).shard);
  });
}

Roster joined_roster(const std::vector<const Journal*>& journals, const ShardReruns& reruns) {
  Roster joined;
  std::map<std::string, MatrixJoiner> joiners;
  for (const RosterPart& part : parts_to_join(journals, reruns)) {
    if (part.has_left_out) joined.reasons = part.roster->reasons;
    const Roster::Matrix* current = nullptr;
    MatrixJoiner* joiner = nullptr;
    part.for_each_case([&](const Roster::Matrix& matrix, size_t index) {
      if (std::exchange(current, &matrix) != &matrix)
        joiner = &joiners.try_emplace(shape_of(matrix), matrix).first->second;
      joiner->add(matrix, index);
    });
  }
  for (auto& [shape, joiner] : joiners) joined.matrices.push_back(joiner.take());
  return joined;
}

}  // namespace gpu_sharding
