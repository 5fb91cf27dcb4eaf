#pragma once

#include "plan/plan.h"

namespace gpu_sharding {

/// The cases of several matrices as those of one, so that a sampler can take a share of them all.
///
/// The first axis tells the member. Each further axis has the rows of one axis of every member, one
/// member after the other, so the tuples that occur are those of the members. An axis with regions
/// gets a second one for them. The members that have one case count as one value together, or they
/// would each be worth more than a further case of any other member.
class JointSet : public CaseSet {
 public:
  /// Fills in the axes of `joint`. It and the members must outlive the set.
  JointSet(Matrix& joint, const std::vector<MatrixPlan*>& members);

  size_t size() const override { return size_; }
  void read_rows(CaseNumber number, Rows& rows) const override;
  std::optional<CaseNumber> find(const Rows& rows) const override;

  /// Returns the position of the case's member, and the number that the case has there.
  std::pair<size_t, CaseNumber> locate(CaseNumber number) const;

 private:
  /// What a member puts on one of the joint axes.
  struct Strand {
    std::optional<size_t> axis = {};  ///< Without one, all the member's cases share a row.
    bool has_regions = false;
    uint32_t first_row = 0;
  };

  struct Member {
    const CaseSet* set;
    CaseNumber first;
    std::vector<Strand> strands = {};
  };

  static void lay(Strand& strand, const Matrix& matrix, Axis& joint);

  std::vector<Member> members_;
  size_t size_ = 0;
};

}  // namespace gpu_sharding
