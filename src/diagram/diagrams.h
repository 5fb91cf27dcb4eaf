#pragma once

#include "base/error.h"
#include "base/text.h"

namespace gpu_sharding {

/// A value, counted from 0, for each of some variables.
using Assignment = std::vector<uint32_t>;

/// A diagram of some store. Two of one store are the same function only if they are equal.
using Diagram = uint32_t;

/// Diagrams have taken more work than they may.
struct TooTangled : Error {
  explicit TooTangled(Error error = Error("it is too much work")) : Error(std::move(error)) {}
};

/// A store of multi-valued decision diagrams. A diagram is a function from the values of some
/// variables to a number, its leaf. It is a tree that asks for the variables in order, in which
/// equal subtrees are one and a question that decides nothing is left out. So its size follows the
/// structure of the function, and not the number of assignments.
class Diagrams {
 public:
  static constexpr Diagram kFirstLeaf = 1U << 31U;
  /// A diagram with only these two leaves is a set of assignments.
  static constexpr Diagram kNo = kFirstLeaf;
  static constexpr Diagram kYes = kFirstLeaf + 1;

  static constexpr Diagram leaf(size_t number) { return kFirstLeaf + static_cast<Diagram>(number); }
  static constexpr bool is_leaf(Diagram diagram) { return diagram >= kFirstLeaf; }
  static constexpr uint32_t number_of(Diagram leaf) { return leaf - kFirstLeaf; }

  /// `sizes` are the variables' numbers of values. Any operation throws `TooTangled` once all have
  /// taken more than `work` steps.
  Diagrams(std::vector<uint32_t> sizes, int64_t work) : sizes_(std::move(sizes)), work_(work) {}

  uint32_t size_of(size_t variable) const { return sizes_[variable]; }
  /// No diagram may have asked for the variable yet.
  void resize(size_t variable, size_t size) { sizes_[variable] = static_cast<uint32_t>(size); }

  void spend(size_t steps);
  void allow_more(size_t steps) { work_ += static_cast<int64_t>(steps); }
  /// Returns what `make` does, or nothing if that takes more than `most` steps.
  std::optional<Diagram> within(int64_t most, const std::function<Diagram()>& make);

  /// Returns the first variable that the diagram asks for, or the number of variables for a leaf.
  size_t top(Diagram diagram) const { return is_leaf(diagram) ? sizes_.size() : words_[diagram]; }
  /// Returns what is left of the diagram once the variable, which is not after its top, is known.
  Diagram child(Diagram diagram, size_t variable, uint32_t value) const {
    return top(diagram) == variable ? words_[diagram + 1 + value] : diagram;
  }

  /// Returns the diagram that asks for the variable, and goes on as `child_for` its value. The
  /// children must ask only for later variables.
  Diagram branch(size_t variable, const std::function<Diagram(uint32_t)>& child_for);

  /// Says what two diagrams combine to. It must answer for two leaves, and may answer sooner.
  using Rule = std::function<std::optional<Diagram>(Diagram, Diagram)>;
  Diagram combine(Diagram left, Diagram right, const Rule& rule);
  /// Replaces each leaf by another.
  Diagram map(Diagram diagram, const std::function<Diagram(Diagram)>& change);

  /// Returns `diagram` for the assignments of the set, and `kNo` for the others.
  Diagram only_in(Diagram set, Diagram diagram);
  /// Returns `first` where that is not `kNo`, and `second` elsewhere. For sets, it is their union.
  Diagram first_of(Diagram first, Diagram second);
  /// Returns the set of the assignments that lead to this leaf.
  Diagram where_is(Diagram diagram, Diagram leaf);

  /// Returns what the set's members are on the `kept` variables.
  Diagram project(Diagram set, const std::vector<uint32_t>& kept);
  /// Returns the set of the assignments in `values`, which has one after the other.
  Diagram set_of(const std::vector<uint32_t>& values);

 private:
  /// Makes the node whose variable and children end `pending_`, from `start` on, and removes them.
  Diagram finish_node(size_t start);
  Diagram& slot_for(const uint32_t* node);

  std::vector<uint32_t> sizes_;
  int64_t work_;
  /// A node is its variable and then its children, and its `Diagram` is where it starts.
  std::vector<uint32_t> words_;
  std::vector<Diagram> table_;  ///< A hash table of the nodes, in which `kNo` is a free slot.
  size_t nodes_ = 0;
  std::vector<uint32_t> pending_;
};

}  // namespace gpu_sharding
