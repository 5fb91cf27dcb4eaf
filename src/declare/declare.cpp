#include "declare/declare.h"

#include "base/hash.h"
#include "declare/adoption.h"
#include "declare/case_command.h"
#include "declare/groups.h"
#include "declare/names.h"
#include "declare/options.h"
#include "declare/parameters.h"
#include "declare/rules.h"
#include "declare/sorted_calls.h"
#include "declare/sources.h"
#include "declare/variants.h"
#include "declare/where.h"
#include "expr/parse.h"
#include "settings/labels.h"

namespace gpu_sharding {
namespace {

/// Builds each matrix from its sorted calls, and then checks what concerns them all.
class SuiteBuilder {
 public:
  SuiteBuilder(const Manifest& manifest, const Settings& settings, const Discovery& discovery,
               std::optional<size_t> variants_of_directory)
      : manifest_(manifest),
        settings_(settings),
        where_(settings.where),
        sorted_(sort_calls(manifest, discovery, variants_of_directory)),
        is_whole_build_(!variants_of_directory) {}

  Suite build() {
    for (const Arguments& call : sorted_.all)
      suite_.warnings.insert(suite_.warnings.end(), call.warnings().begin(), call.warnings().end());
    suite_.plain_tests = sorted_.adoptions.plain_tests;
    suite_.plain_fixtures = sorted_.adoptions.plain_fixtures;
    suite_.adopted_tests = sorted_.adoptions.adopted_names.size();
    for (auto& entry : sorted_.matrices) {
      errors_.attempt([&] { suite_.matrices.push_back(build_matrix(entry.first, entry.second)); });
    }
    errors_.throw_if_any();
    const size_t earlier_warnings = suite_.warnings.size();
    if (is_whole_build_) group_doubts_.report(suite_.warnings);
    if (has_any(suite_.matrices, [](const Matrix& matrix) { return matrix.is_listed_late; }))
      note_late_warnings(earlier_warnings);
    for (Error& warning : is_whole_build_ ? where_.finish() : std::vector<Error>())
      suite_.late_warnings.push_back(std::move(warning));
    Strings& names = sorted_.adoptions.adopted_names;
    names.insert(names.end(), manifest_.other_tests.begin(), manifest_.other_tests.end());
    label_matrices(suite_.matrices, names);
    // The labels of adopted tests must not stop a project.
    if (sorted_.adopting_calls.empty() || sorted_.adopting_calls.size() < sorted_.matrices.size()) {
      for (const std::string& label : manifest_.directory_labels)
        check_label(label, settings_.levels);
    }
    return std::move(suite_);
  }

 private:
  uint64_t hash_of(const MatrixCalls& calls) const {
    std::vector<const Arguments*> all = calls.defaults_and_own;
    for (const auto* more : {&sorted_.helper_calls, &calls.parameters, &calls.rules})
      all.insert(all.end(), more->begin(), more->end());
    uint64_t hash = hash_text(
        cat(join(settings_.levels, " "), settings_.in_ci ? ";CI;" : ";", settings_.configuration));
    for (const Arguments* call : all) {
      const Declaration& declaration = call->declaration();
      hash = scramble(hash_text(declaration.call->command, hash));
      for (const std::string& word : declaration.call->arguments)
        hash = scramble(hash_text(word, hash));
    }
    return hash;
  }

  void add_axes(Matrix& matrix, Definitions& derived, MatrixCalls& calls) {
    if (calls.own->command() == Command::Adopt)
      add_adopted_tests(matrix, *calls.own, sorted_.adoptions.tests.at(calls.own));
    for (const auto& [call, axis] : calls.sourced) {
      matrix.is_listed_late = matrix.is_listed_late || !call->has("FILE");
      if (axis.failure) matrix.listing_failure = axis.failure;
    }
    if (calls.sourced.count(calls.own) != 0)
      add_harness_cases(matrix, *calls.own, std::move(calls.sourced.at(calls.own)));
    for (const Arguments* call : calls.parameters) {
      if (calls.sourced.count(call) == 0) {
        add_parameters(matrix, derived, *call);
      } else {
        add_axis(matrix, derived, std::move(calls.sourced.at(call).table), call->place());
        if (!call->has("FILE")) rank_rows(matrix.axes.back());
        add_programs(matrix, *call);
      }
    }
    if (calls.is_in_group && !matrix.has_parameter("matrix")) {
      const std::string name = Value::of_string(matrix.name).source();
      derived.emplace("matrix", Definition{{}, parse_expression(name, matrix.place)});
    }
  }

  Matrix build_matrix(const std::string& name, MatrixCalls& calls) {
    Matrix matrix;
    matrix.name = name;
    matrix.place = calls.own->place();
    matrix.directory = calls.own->declaration().directory;
    matrix.levels.resize(settings_.levels.size());
    matrix.seed = settings_.seed;
    matrix.declarations_hash = hash_of(calls);
    Definitions derived;
    add_axes(matrix, derived, calls);
    matrix.may_adopt_more = matrix.adopted && sorted_.adoptions.has_unbuilt;
    const size_t earlier_warnings = suite_.warnings.size();

    const bool has_ranks = add_ranks_parameter(matrix, derived, calls.with_options());

    Scope scope(name, matrix.parameters, derived, sorted_.helpers, suite_.warnings);
    const Context context{manifest_, settings_, scope, suite_.warnings,
                          launch_names(has_ranks, !calls.variants.empty())};
    for (const Arguments* call : calls.parameters) lint_values(*call, suite_.warnings);
    for (const auto& [parameter, definition] : derived) {
      matrix.derived[parameter] = scope.resolve_definition(definition);
    }
    errors_.attempt([&] {
      if (!matrix.adopted) read_command(matrix, *calls.own, context);
      for (const Arguments* call : calls.variants) add_variants(matrix, *call, context);
    });
    errors_.attempt([&] { matrix.options = read_options(calls.defaults_and_own, context); });
    add_configuration_rule(matrix, *calls.own, context);
    add_rules(matrix, calls.rules, context);
    if (matrix.is_listed_late) note_late_warnings(earlier_warnings);
    where_.read_for(matrix, std::move(derived), sorted_.helpers);
    return matrix;
  }

  void note_late_warnings(size_t first) {
    if (sorted_.adoptions.has_unbuilt) return;  // Its tests may have what seems to be missing.
    for (size_t at = first; at < suite_.warnings.size(); ++at)
      suite_.late_warnings.push_back(suite_.warnings[at]);
  }

  void add_rules(Matrix& matrix, std::vector<const Arguments*>& rules, const Context& context) {
    put_first(rules, [&](const Arguments* call) {
      return call->command() != Command::Level || matrix_of(*call) == matrix.name;
    });
    for (const Arguments* call : rules) {
      errors_.attempt([&] {
        if (matrix_of(*call) == matrix.name) return add_rule(matrix, *call, context);
        std::vector<Error> unknown_values;
        Context in_group = context;
        in_group.unknown_values = &unknown_values;
        std::vector<Error> earlier = std::exchange(suite_.warnings, {});
        add_rule(matrix, *call, in_group);
        group_doubts_.add(*call, std::exchange(suite_.warnings, std::move(earlier)),
                          unknown_values);
      });
    }
  }

  const Manifest& manifest_;
  const Settings& settings_;
  WhereReader where_;  ///< It comes before `sorted_`, so that a mistake in `WHERE` is told first.
  SortedCalls sorted_;
  bool is_whole_build_;
  GroupDoubts group_doubts_;
  ErrorCollector errors_;
  Suite suite_;
};

}  // namespace

Suite declare_suite(const Manifest& manifest, const Settings& settings,
                    const Discovery& discovery) {
  return SuiteBuilder(manifest, settings, discovery, std::nullopt).build();
}

Suite declare_variant_matrices(const Manifest& manifest, const Settings& settings,
                               const Discovery& discovery, size_t directory) {
  return SuiteBuilder(manifest, settings, discovery, directory).build();
}

}  // namespace gpu_sharding
