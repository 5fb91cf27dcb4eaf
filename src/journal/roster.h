#pragma once

#include <variant>

#include "base/text.h"

namespace gpu_sharding {

/// The cases of a run, in all its shards: which shard is to run each, or why none is. With it,
/// results can be checked and shown without the build tree.
struct Roster {
  struct InShard {
    uint32_t shard;
    bool operator==(const InShard& other) const { return shard == other.shard; }
  };
  struct LeftOut {
    uint32_t reason;  ///< A position in `reasons`.
    bool operator==(const LeftOut& other) const { return reason == other.reason; }
  };
  using Placement = std::variant<InShard, LeftOut>;

  /// Neighbouring combinations that have the same placement.
  struct Stretch {
    size_t length;
    Placement placement;
  };

  struct Parameter {
    std::string name;
    size_t axis = 0;
    Strings values;  ///< Its value in each row of the axis, as an expression.
  };

  /// A matrix's combinations are numbered with the first axis varying slowest.
  struct Matrix {
    std::string name;
    std::string label;
    bool is_fixture = false;
    std::vector<Strings> axes = {};  ///< Each row of an axis is its part of a case's name.
    std::vector<Parameter> parameters = {};
    std::vector<Stretch> stretches = {};  ///< Together they hold every combination, in order.

    size_t combination_count() const;
    size_t combination_of(const std::vector<uint32_t>& rows) const;
    size_t row_of(size_t combination, size_t axis) const;
    std::string case_name(size_t combination) const;

    /// Places the next `length` combinations.
    void place(size_t length, Placement placement);
    /// Calls `visit(combination, shard)` for each case that is to run.
    void for_each_planned(const std::function<void(size_t, uint32_t)>& visit) const;
  };

  std::vector<Matrix> matrices;
  Strings reasons;
};

/// Returns one line, without its end. A stretch is its length, and then a shard counted from 1 or a
/// reason counted from -1.
std::string roster_to_text(const Roster& roster);
/// Throws if the text is damaged.
Roster roster_from_text(std::string_view text);

/// The header has this hash, to tell whether the roster's text is still what was written.
std::string roster_hash(std::string_view text);

}  // namespace gpu_sharding
