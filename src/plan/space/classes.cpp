#include "plan/space/classes.h"

#include "plan/apply_rules.h"
#include "plan/space/translator.h"

namespace gpu_sharding {
namespace {

/// Finds the classes for one group of devices. It splits the cases by everything that
/// `RuleEvaluator` asks of a case, and leaves it to that to say what follows from the answers.
class Classifier {
 public:
  Classifier(Space& space, const Machine& machine, size_t group)
      : space_(space),
        diagrams_(space.diagrams()),
        matrix_(space.matrix()),
        machine_(machine),
        translator_(space, machine, group) {}

  Classes classify() {
    Diagram barred = tagged(any_mark([](const Mark& mark) { return mark.skip.has_value(); }), 0);
    std::vector<Clause> invalid;
    for (const InvalidRule& rule : matrix_.invalid) add_clauses(invalid, rule.condition);
    barred = diagrams_.first_of(barred, tagged(translator_.any_of(invalid, open_), 1));
    classes_ = open_ = diagrams_.where_is(barred, Diagrams::kNo);
    split_by_machine();
    std::vector<Clause> large;
    for (const Condition& condition : matrix_.large) add_clauses(large, condition);
    split(translator_.any_of(large, open_));
    for (size_t level = 0; level < matrix_.levels.size(); ++level) split(decision(level));
    Diagram all = refine(diagrams_, refine(diagrams_, Diagrams::kYes, barred), classes_);
    // A plan says even of a barred case whether it serves a fixture.
    for (const auto& [condition, options] : matrix_.changes) {
      if (options.serves_fixture() && condition.when)
        all = refine(diagrams_, all, translator_.truth(*condition.when, Diagrams::kYes));
    }
    const auto is_open = [](Diagram leaf) {
      return leaf < Translator::kFirstValue ? Diagrams::kYes : Diagrams::kNo;
    };
    return {all, diagrams_.map(barred, is_open)};
  }

 private:
  void split(Diagram feature) { classes_ = refine(diagrams_, classes_, feature); }

  /// Gives the cases for which `truth` holds a leaf that tells them from those of other tags.
  Diagram tagged(Diagram truth, uint32_t tag) {
    return diagrams_.map(truth, [&](Diagram leaf) {
      return leaf == Diagrams::kYes ? Translator::kFirstValue + tag : leaf;
    });
  }

  static void add_clauses(std::vector<Clause>& clauses, const Condition& condition) {
    static const Expression always{
        "true", {}, {Node::Kind::Literal, {}, {}, {}, Value::of_bool(true)}};
    for (const Clause& clause : clauses_of(condition.when ? *condition.when : always))
      clauses.push_back(clause);
  }

  Diagram holds(const Condition& condition) {
    return condition.when ? translator_.truth(*condition.when, open_) : Diagrams::kYes;
  }

  Diagram errors_in(Diagram truth) {
    return diagrams_.map(
        truth, [](Diagram leaf) { return leaf == Diagrams::kYes ? Diagrams::kNo : leaf; });
  }

  Diagram any_mark(const std::function<bool(const Mark&)>& is_wanted) {
    Diagram any = Diagrams::kNo;
    for (const Mark& mark : matrix_.marks) {
      if (!is_wanted(mark)) continue;
      const auto is_marked = [&](uint32_t row) {
        return mark.rows->marked[row] ? Diagrams::kYes : Diagrams::kNo;
      };
      any = diagrams_.first_of(
          any, mark.rows ? space_.by_row(mark.rows->axis, is_marked) : holds(mark.condition));
    }
    return any;
  }

  static std::string archs_of(const Mark& mark) {
    std::string text;
    for (size_t at = 0; mark.arch && at < mark.arch->archs.size(); ++at)
      text += mark.arch->archs[at].text() + " ";
    return text;
  }

  void split_by_machine() {
    std::set<std::string> lists;
    for (const Mark& mark : matrix_.marks) {
      // All of these are evaluated, so an error counts even after a mark that holds.
      if (mark.arch && mark.condition.when) split(errors_in(holds(mark.condition)));
      if (mark.arch && lists.insert(archs_of(mark)).second)
        split(any_mark([&](const Mark& other) { return archs_of(other) == archs_of(mark); }));
    }
    split_by_demand(matrix_.options);
    for (const auto& [condition, options] : matrix_.changes) {
      if (condition.when && reads_device(*condition.when)) split(errors_in(holds(condition)));
      if (!options.arch && !options.gpus && !options.ranks && !options.memory && !options.percent)
        continue;
      split(holds(condition));
      split_by_demand(options);
    }
  }

  void split_by_demand(const Options& options) {
    for (const Quantity& count : {options.gpus, options.ranks}) {
      if (count) split(translator_.values(*count, open_));
    }
    const auto knows_memory = [](const DeviceGroup& group) {
      return group.device.memory.has_value();
    };
    if (options.memory && (reads_device(*options.memory) || has_any(machine_.groups, knows_memory)))
      split(groups_too_small(translator_.values(*options.memory, open_)));
    if (options.percent && reads_device(*options.percent))
      split(diagrams_.where_is(translator_.values(*options.percent, open_), Translator::kUnknown));
  }

  Diagram groups_too_small(Diagram bytes) {
    return diagrams_.map(bytes, [&](Diagram leaf) {
      if (leaf < Translator::kFirstValue) return leaf;
      const Value& value = translator_.value_of(leaf);
      if (!value.is_number() || value.number() < 0) return Translator::kFails;
      Diagram count = Translator::kFirstValue;
      for (const DeviceGroup& group : machine_.groups)
        count += group.device.memory && value.number() > static_cast<double>(*group.device.memory)
                     ? 1U
                     : 0U;
      return count;
    });
  }

  Diagram decision(size_t level) {
    const LevelSet bit = level_bit(level);
    const auto including = [&](std::optional<size_t> axis) {
      return any_mark([&](const Mark& mark) {
        return (mark.include & bit) != 0 &&
               (mark.rows ? std::optional(mark.rows->axis) : std::nullopt) == axis;
      });
    };
    Diagram by_values = Diagrams::kYes;
    for (size_t axis = 0; axis < matrix_.axes.size() && by_values != Diagrams::kNo; ++axis)
      by_values = diagrams_.only_in(by_values, including(axis));
    const Diagram excluded = any_mark([&](const Mark& mark) { return (mark.exclude & bit) != 0; });
    const Diagram marked = diagrams_.first_of(
        tagged(excluded, 0), tagged(diagrams_.first_of(including(std::nullopt), by_values), 1));
    const std::optional<Expression>& filter = matrix_.levels[level].filter;
    return filter ? diagrams_.first_of(marked, translator_.truth(*filter, open_)) : marked;
  }

  Space& space_;
  Diagrams& diagrams_;
  const Matrix& matrix_;
  const Machine& machine_;
  Translator translator_;
  Diagram open_ = Diagrams::kYes;  ///< The cases that are neither marked to skip nor invalid.
  Diagram classes_ = Diagrams::kYes;
};

bool any_rule_reads_device(const Matrix& matrix) {
  std::vector<const Expression*> all = conditions_of(matrix);
  const auto add = [&](const Options& options) {
    for (const Quantity& quantity :
         {options.gpus, options.ranks, options.memory, options.percent}) {
      if (quantity) all.push_back(quantity.get());
    }
  };
  add(matrix.options);
  for (const OptionChange& change : matrix.changes) add(change.options);
  return has_any(all, [](const Expression* own) { return reads_device(*own); });
}

}  // namespace

Diagram refine(Diagrams& diagrams, Diagram classes, Diagram feature) {
  if (Diagrams::is_leaf(feature)) return classes;
  std::unordered_map<uint64_t, Diagram> pairs;
  return diagrams.combine(classes, feature, [&](Diagram a, Diagram b) -> std::optional<Diagram> {
    if (a == Diagrams::kNo) return a;
    if (!Diagrams::is_leaf(a) || !Diagrams::is_leaf(b)) return std::nullopt;
    return pairs.try_emplace(uint64_t{a} << 32U | b, Diagrams::leaf(pairs.size() + 1))
        .first->second;
  });
}

Classes classify(Space& space, const Machine& machine) {
  const size_t groups = any_rule_reads_device(space.matrix()) ? machine.groups.size() : 1;
  Classes classes = Classifier(space, machine, 0).classify();
  for (size_t group = 1; group < groups; ++group) {
    const auto [all, open] = Classifier(space, machine, group).classify();
    classes = {refine(space.diagrams(), classes.all, all),
               space.diagrams().first_of(classes.open, open)};
  }
  // It also matters whether a case reads a device fact at all, which shows where there is no
  // device.
  if (groups > 1)
    classes.all =
        refine(space.diagrams(), classes.all, Classifier(space, Machine(), 0).classify().all);
  return classes;
}

Census::Census(const Matrix& matrix, const Machine& machine, const Settings& settings)
    : space_(matrix), diagram_(classify(space_, machine).all) {
  std::unordered_map<Diagram, Diagram> kind_of_class;
  for (const Paths::Ending& ending : space_.paths(diagram_).endings()) {
    space_.diagrams().spend(10 * matrix.parameters.size());
    const Rows example = space_.rows_of(ending.example);
    const CasePlan plan = plan_of(matrix, example, machine, settings);
    auto kind = std::find_if(kinds_.begin(), kinds_.end(),
                             [&](const Unlisted& known) { return known.speaks_for(plan); });
    if (kind == kinds_.end()) kind = kinds_.insert(kind, {plan, 0, example});
    kind->count = std::min(kind->count + ending.count, kLargestCount);
    kind_of_class[ending.leaf] = Diagrams::leaf(static_cast<size_t>(kind - kinds_.begin()) + 1);
  }
  diagram_ = space_.diagrams().map(diagram_, [&](Diagram leaf) { return kind_of_class.at(leaf); });
}

double Census::count(const Wanted& wanted) const {
  double count = 0;
  for (const Unlisted& kind : kinds_) count += wanted(kind.plan) ? kind.count : 0;
  return count;
}

Diagram Census::set(const Wanted& wanted) {
  return space_.diagrams().map(diagram_, [&](Diagram leaf) {
    return wanted(kinds_[Diagrams::number_of(leaf) - 1].plan) ? Diagrams::kYes : Diagrams::kNo;
  });
}

void Census::add_cases(CaseList& cases, const Wanted& wanted) {
  space_.paths(set(wanted)).for_each([&](const Assignment& path) {
    cases.add(space_.rows_of(path));
  });
}

void naming_if_tangled(const Matrix& matrix, const std::function<void()>& step) {
  try {
    step();
  } catch (const TooTangled& error) {
    if (error.excerpt) throw;
    throw TooTangled(Error(
        error.place.call ? error.place : matrix.place,
        cat("the rules of ", matrix.name,
            " are too tangled to work out for all its cases at once, and those are too many to "
            "try"),
        "split the matrix, or give the combinations of the parameters that depend on each other as "
        "the rows of one gpu_sharding_param()"));
  }
}

}  // namespace gpu_sharding
