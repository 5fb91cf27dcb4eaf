#pragma once

#include "plan/machine.h"
#include "plan/space/space.h"

namespace gpu_sharding {

/// What a level covers: the parameters of its `OVER`, or else the axes or the groups of their rows.
/// A point is a value for each of these factors.
class Factors {
 public:
  /// `care` has every case that will be asked about.
  Factors(Space& space, const Machine& machine, size_t level, Diagram care);

  Assignment point_of(const Rows& rows) const;
  /// Returns the points of the set's cases.
  Paths points(Diagram set);
  /// Returns a case of the set for each of these points, drawn at random.
  std::vector<Rows> cases_at(Diagram set, const std::vector<Assignment>& points, Random& random);

 private:
  struct Factor {
    uint32_t variable;
    /// For a variable that is no axis's own, this has its value as the leaf's number, from 1.
    std::optional<Diagram> value;
    size_t column = 0;  ///< For an axis's own, this is its column in the space's paths.
  };

  void add_computed(uint32_t variable, Diagram leaves);

  Space& space_;
  Diagrams& diagrams_;
  std::vector<Factor> factors_;    ///< They are in the order of their variables.
  Diagram ties_ = Diagrams::kYes;  ///< It holds where each variable has its factor's value.
};

/// Returns a leaf for each text that the template gives within `care`, which is `kNo` outside it.
/// Throws the template's error if it has one.
Diagram by_text(Space& space, const Machine& machine, const Template& text, Diagram care);

}  // namespace gpu_sharding
