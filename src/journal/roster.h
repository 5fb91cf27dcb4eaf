#pragma once

#include <variant>

#include "base/text.h"

namespace gpu_sharding {

/// The cases of some shards of a run, so that results can be checked and shown without the build
/// tree. It grows with the cases that it lists, and not with the product of a matrix's axes.
struct Roster {
  struct InShard {
    uint32_t shard;
    bool serves_fixture = false;  ///< The case does, although not all of its matrix do.
  };
  struct LeftOut {
    uint32_t reason;  ///< A position in `reasons`.
  };
  using Placement = std::variant<InShard, LeftOut>;

  /// The rows of one of a matrix's axes that the listed cases have.
  struct Axis {
    Strings labels;  ///< Each row's part of a case's name.
    /// Each row's position in the whole axis, so that joined rosters keep the declared order.
    std::vector<uint32_t> positions = {};
  };

  struct Parameter {
    std::string name;
    size_t axis = 0;
    Strings values;  ///< Its value in each row of the axis, as an expression.
    /// How many different values it was declared with, or 0 if that was not recorded.
    size_t declared = 0;
  };

  struct Matrix {
    std::string name;
    std::string label;
    bool is_fixture = false;
    std::vector<Axis> axes = {};
    std::vector<Parameter> parameters = {};
    std::vector<uint32_t> rows = {};         ///< For each case in turn, its row on each axis.
    std::vector<Placement> placements = {};  ///< There is one for each case.
    bool is_adopted = false;
    bool is_partial = false;  ///< The run leaves out some case that the machine could run.

    size_t size() const { return placements.size(); }
    size_t row_of(size_t index, size_t axis) const { return rows[index * axes.size() + axis]; }
    std::string case_name(size_t index) const;
    bool serves_fixture(size_t index) const;
    void add_case(const std::vector<uint32_t>& own_rows, Placement placement);
    /// Calls `visit(index, shard)` for each case that is to run.
    void for_each_planned(const std::function<void(size_t, uint32_t)>& visit) const;
  };

  std::vector<uint32_t> shards;  ///< The shards of which it has every case, in order.
  std::vector<Matrix> matrices;
  Strings reasons;  ///< Why cases do not run. Only a small suite lists those cases.
};

/// Returns one line, without its end. A case is its rows, and then a shard counted from 1 or a
/// reason counted from -1.
std::string roster_to_text(const Roster& roster);

/// Reads the roster of a journal of this version, for this many shards. Throws if it is damaged.
Roster roster_from_text(std::string_view text, int64_t version, uint32_t shard_count);

/// The header has this hash, to tell whether the roster's text is still what was written.
std::string roster_hash(std::string_view text);

}  // namespace gpu_sharding
