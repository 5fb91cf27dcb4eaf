#include "plan/sample/tuples.h"

#include <numeric>

namespace gpu_sharding {

TupleSpace::TupleSpace(const CaseSet& set) : set_(&set), rows_(set.matrix().axes.size()) {
  for (size_t position = 0; position < rows_.size() && set.size() > 0; ++position) {
    const Axis& axis = set.matrix().axes[position];
    const std::vector<uint32_t>& groups = axis.groups;
    has_groups_ = has_groups_ || !groups.empty();
    if (axis.rows() == 1) continue;
    if (groups.empty()) {
      axes_.push_back({position, static_cast<uint32_t>(axis.rows()),
                       axis.ranks.empty() ? nullptr : axis.ranks.data()});
    } else {
      axes_.push_back(
          {position, *std::max_element(groups.begin(), groups.end()) + 1, groups.data()});
    }
  }
}

bool TupleSpace::add_strength(size_t strength, double most) {
  std::vector<Choice> added;
  auto total = static_cast<double>(tuple_count_);
  std::array<uint32_t, kHighestStrength> axes{};
  std::iota(axes.begin(), axes.end(), 0);
  while (axes[strength - 1] < axes_.size()) {
    Choice choice{0, static_cast<uint32_t>(strength), static_cast<uint32_t>(total), axes};
    double size = 1;
    for (size_t place = 0; place < strength; ++place) {
      choice.axes |= bit_of(axes[place]);
      choice.strides[place] = static_cast<uint32_t>(size);
      if (total + (size *= axes_[axes[place]].values) > most) return false;
    }
    total += size;
    added.push_back(choice);
    uint32_t place = 0;
    for (; place + 1 < strength && axes[place] + 1 == axes[place + 1]; ++place) axes[place] = place;
    ++axes[place];
  }
  choices_.insert(choices_.end(), added.begin(), added.end());
  tuple_count_ = static_cast<size_t>(total);
  return !added.empty();
}

const TupleSpace::Choice& TupleSpace::choice_of(uint32_t tuple) const {
  const auto is_after = [](uint32_t wanted, const Choice& choice) {
    return wanted < choice.first_tuple;
  };
  return *(std::upper_bound(choices_.begin(), choices_.end(), tuple, is_after) - 1);
}

TupleSpace::Point TupleSpace::point(CaseNumber number) const {
  set_->read_rows(number, rows_);
  Point point{number, std::vector<Point::OnAxis>(axes_.size())};
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    const uint32_t row = rows_[axes_[axis].position];
    point.axes[axis] = {row, axes_[axis].groups == nullptr ? row : axes_[axis].groups[row]};
  }
  return point;
}

std::optional<CaseNumber> TupleSpace::find(const Point& point) const {
  for (size_t axis = 0; axis < axes_.size(); ++axis)
    rows_[axes_[axis].position] = point.axes[axis].row;
  return set_->find(rows_);
}

}  // namespace gpu_sharding
