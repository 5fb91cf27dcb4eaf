#include "plan/sample/joint_set.h"

namespace gpu_sharding {
namespace {

uint32_t values_among(const std::vector<uint32_t>& numbers) {
  return numbers.empty() ? 0 : *std::max_element(numbers.begin(), numbers.end()) + 1;
}

}  // namespace

JointSet::JointSet(Matrix& joint, const std::vector<MatrixPlan*>& members) : CaseSet(joint) {
  size_t width = 0;
  for (const MatrixPlan* part : members) {
    Member& member = members_.emplace_back(Member{part->set.get(), static_cast<CaseNumber>(size_)});
    size_ += part->cases.size();
    const std::vector<Axis>& axes = part->matrix->axes;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      if (axes[axis].rows() > 1) member.strands.push_back({axis});
      if (values_among(axes[axis].regions) > 1) member.strands.push_back({axis, true});
    }
    width = std::max(width, member.strands.size());
  }
  joint.axes.resize(width + 1);
  joint.axes[0].labels.resize(members.size());
  std::optional<size_t> first_single;
  for (size_t position = 0; position < members_.size(); ++position) {
    Member& member = members_[position];
    const Matrix& matrix = member.set->matrix();
    const bool is_single = member.set->size() == 1;
    member.strands.resize(width);
    joint.axes[0].groups.push_back(values_among(joint.axes[0].groups));
    for (size_t at = 0; at < width; ++at) lay(member.strands[at], matrix, joint.axes[at + 1]);
    if (!is_single) continue;
    if (!first_single) first_single = position;
    const Member& first = members_[*first_single];
    joint.axes[0].groups.back() = joint.axes[0].groups[*first_single];
    for (size_t at = 0; at < width; ++at) {
      std::vector<uint32_t>& groups = joint.axes[at + 1].groups;
      groups[member.strands[at].first_row] = groups[first.strands[at].first_row];
    }
  }
}

/// Adds the strand's rows to the joint axis. Their groups and ranks follow those of the earlier
/// members.
void JointSet::lay(Strand& strand, const Matrix& matrix, Axis& joint) {
  const Axis* own = strand.axis && !strand.has_regions ? &matrix.axes[*strand.axis] : nullptr;
  uint32_t rows = own != nullptr ? static_cast<uint32_t>(own->rows()) : 1;
  if (strand.axis && strand.has_regions) rows = values_among(matrix.axes[*strand.axis].regions);
  strand.first_row = static_cast<uint32_t>(joint.rows());
  const uint32_t first_group = values_among(joint.groups);
  for (uint32_t row = 0; row < rows; ++row) {
    const uint32_t rank = own == nullptr || own->ranks.empty() ? row : own->ranks[row];
    joint.ranks.push_back(strand.first_row + rank);
    joint.groups.push_back(first_group +
                           (own == nullptr || own->groups.empty() ? rank : own->groups[row]));
  }
  joint.labels.resize(joint.rows() + rows);
}

std::pair<size_t, CaseNumber> JointSet::locate(CaseNumber number) const {
  const auto next = std::upper_bound(
      members_.begin(), members_.end(), number,
      [](CaseNumber wanted, const Member& member) { return wanted < member.first; });
  return {static_cast<size_t>(next - members_.begin()) - 1, number - (next - 1)->first};
}

void JointSet::read_rows(CaseNumber number, Rows& rows) const {
  const auto [position, own_number] = locate(number);
  const Member& member = members_[position];
  const std::vector<Axis>& axes = member.set->matrix().axes;
  Rows own(axes.size());
  member.set->read_rows(own_number, own);
  rows[0] = static_cast<uint32_t>(position);
  for (size_t at = 0; at < member.strands.size(); ++at) {
    const auto& [axis, has_regions, first_row] = member.strands[at];
    rows[at + 1] = first_row;
    if (axis) rows[at + 1] += has_regions ? axes[*axis].regions[own[*axis]] : own[*axis];
  }
}

std::optional<CaseNumber> JointSet::find(const Rows& rows) const {
  const Member& member = members_[rows[0]];
  const std::vector<Axis>& axes = member.set->matrix().axes;
  Rows own(axes.size());
  for (size_t at = 0; at < member.strands.size(); ++at) {
    const auto& [axis, has_regions, first_row] = member.strands[at];
    if (!axis || has_regions) continue;
    own[*axis] = rows[at + 1] - first_row;
    if (own[*axis] >= axes[*axis].rows()) return std::nullopt;
  }
  const auto number = member.set->size() == 0 ? std::nullopt : member.set->find(own);
  if (!number) return std::nullopt;
  Rows whole(rows.size());
  read_rows(member.first + *number, whole);
  return whole == rows ? std::optional(member.first + *number) : std::nullopt;
}

}  // namespace gpu_sharding
