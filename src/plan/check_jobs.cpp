#include "plan/check_jobs.h"

#include "plan/jobs.h"

namespace gpu_sharding {
namespace {

/// Says whether an expression of the job computes with a parameter of the axis. A bare `{m}` does
/// not count, because it cannot fail.
bool computes_with(const Matrix& matrix, size_t axis) {
  const auto is_of_axis = [&](const Node& node) {
    return node.kind == Node::Kind::Parameter && matrix.parameters[node.slot].axis == axis;
  };
  const auto in_text = [&](const Template& text) {
    return text.any_field([&](const Node& node) {
      return node.kind != Node::Kind::Parameter && any_node(node, is_of_axis);
    });
  };
  const auto in_value = [&](const auto& value) {
    return value && any_node(value->root, is_of_axis);
  };
  const auto in_xfail = [&](const XfailRule& rule) {
    return in_value(rule.condition.when) || (rule.reason && in_text(*rule.reason));
  };
  const Options& options = matrix.options;
  return !matrix.changes.empty() || in_value(options.timeout) || in_value(options.ranks) ||
         in_value(options.cpus) || in_value(options.retries) ||
         (options.on_timeout && has_any(*options.on_timeout, in_text)) ||
         has_any(options.inputs, [&](const Input& input) { return in_text(input.path); }) ||
         (options.working_directory && in_text(*options.working_directory)) ||
         has_any(matrix.command, in_text) || has_any(matrix.xfail, in_xfail) ||
         has_any(options.environment,
                 [&](const auto& assignment) { return in_text(assignment.second); });
}

/// Makes one job for each combination of the axes that expressions compute with. The other axes
/// cannot change whether making a job fails.
void check_matrix(const Plan& plan, const Manifest& manifest, const MatrixPlan& part) {
  constexpr size_t kMostRemembered = 100'000;  // More would only cost memory.
  const Matrix& matrix = *part.matrix;
  std::vector<size_t> axes;
  for (size_t axis = 0; axis < matrix.axes.size(); ++axis) {
    if (computes_with(matrix, axis)) axes.push_back(axis);
  }
  std::set<Rows> checked;
  Rows rows(axes.size());
  for_each_case(
      plan, part, [](const CasePlan& planned) { return planned.levels != 0; },
      [&](const Case& current, const CasePlan&) {
        for (size_t i = 0; i < axes.size(); ++i)
          rows[i] = static_cast<uint32_t>(current.row(axes[i]));
        if (checked.size() < kMostRemembered ? checked.insert(rows).second
                                             : checked.count(rows) == 0) {
          make_job(plan, manifest, current);
          cpus_of(current);
          inputs_of(current);
        }
      });
}

}  // namespace

void check_jobs(const Plan& plan, const Manifest& manifest) {
  ErrorCollector errors;
  for (const MatrixPlan& part : plan.matrices) {
    errors.attempt([&] {
      try {
        check_matrix(plan, manifest, part);
      } catch (const UnknownFact&) {
        if (!plan.machine.forgives_unknown_facts) throw;
      }
    });
  }
  errors.throw_if_any();
}

}  // namespace gpu_sharding
