#pragma once

#include "base/error.h"
#include "base/text.h"

namespace gpu_sharding {

/// A name and labels, of which CTest is asked whether it would select a test that has them.
struct StandIn {
  std::string name;
  const Strings* labels;
  bool is_adopted = false;  ///< The directory that registers it then gives it no labels.
};
using StandIns = std::vector<StandIn>;

/// What a second CTest is asked, with the arguments of the first.
struct Question {
  enum class Scope {
    /// Each stand-in is judged by its name and labels alone, whatever its position.
    EachAlone,
    /// As `EachAlone`, but as if every name had been asked for. Exclusions still apply.
    AnyName,
    /// The stand-ins take the place of our tests, in this order.
    InOrder,
    /// As `InOrder`, and the answer has the project's other tests too.
    WithOthers,
    /// As `WithOthers`, under `--rerun-failed`.
    Rerun,
  };

  const StandIns& stand_ins;
  Scope scope;
};

inline bool ignores_positions(Question::Scope scope) {
  return scope == Question::Scope::EachAlone || scope == Question::Scope::AnyName;
}

/// A test that the second CTest has selected.
struct ListedTest {
  std::string name;
  std::optional<size_t> stand_in = {};  ///< Its position in the question, if it is a stand-in.
  bool disabled = false;
};

/// CTest has given no answer.
struct Unanswered : Error {
  using Error::Error;
};

/// Returns the selected tests in CTest's order, or throws `Unanswered`. Unit tests pass one that
/// only pretends to ask.
using Asker = std::function<std::vector<ListedTest>(const Question&)>;

}  // namespace gpu_sharding
