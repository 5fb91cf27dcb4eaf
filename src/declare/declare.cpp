#include "declare/declare.h"

#include "base/hash.h"
#include "base/number.h"
#include "base/suggest.h"
#include "declare/adoption.h"
#include "declare/case_command.h"
#include "declare/groups.h"
#include "declare/helpers.h"
#include "declare/names.h"
#include "declare/options.h"
#include "declare/parameters.h"
#include "declare/rules.h"
#include "declare/signatures.h"
#include "declare/sources.h"
#include "declare/variants.h"
#include "declare/where.h"
#include "expr/parse.h"
#include "settings/labels.h"

namespace gpu_sharding {
namespace {

class SuiteBuilder {
 public:
  SuiteBuilder(const Manifest& manifest, const Settings& settings, const Discovery& discovery)
      : manifest_(manifest),
        settings_(settings),
        discovery_(discovery),
        defaults_(manifest.directories.size()),
        where_(settings.where) {}

  Suite build(std::optional<size_t> variants_of_directory) {
    for (const Declaration& declaration : manifest_.declarations) {
      errors_.attempt([&] { calls_.push_back(read_arguments(declaration)); });
    }
    errors_.throw_if_any();
    if (variants_of_directory) keep_matrices_with_variants(*variants_of_directory);
    for (const Arguments& call : calls_)
      suite_.warnings.insert(suite_.warnings.end(), call.warnings().begin(), call.warnings().end());
    for (const Arguments& call : calls_) errors_.attempt([&] { read_declaring_call(call); });
    errors_.throw_if_any();
    find_members();
    adoptions_ = share_out_tests(adopting_calls_, manifest_);
    suite_.plain_tests = adoptions_.plain_tests;
    suite_.plain_fixtures = adoptions_.plain_fixtures;
    suite_.adopted_tests = adoptions_.adopted_names.size();
    for (const Arguments& call : calls_) errors_.attempt([&] { read_referring_call(call); });
    errors_.throw_if_any();
    for (auto& entry : matrices_) errors_.attempt([&] { list_harness_cases(entry.second); });
    errors_.throw_if_any();
    check_size();
    for (auto& entry : matrices_) {
      errors_.attempt([&] { suite_.matrices.push_back(build_matrix(entry.first, entry.second)); });
    }
    errors_.throw_if_any();
    const size_t earlier_warnings = suite_.warnings.size();
    if (!variants_of_directory) group_doubts_.report(suite_.warnings);
    if (std::any_of(suite_.matrices.begin(), suite_.matrices.end(),
                    [](const Matrix& matrix) { return matrix.is_listed_late; }))
      note_late_warnings(earlier_warnings);
    for (Error& warning : variants_of_directory ? std::vector<Error>() : where_.finish())
      suite_.late_warnings.push_back(std::move(warning));
    Strings& names = adoptions_.adopted_names;
    names.insert(names.end(), manifest_.other_tests.begin(), manifest_.other_tests.end());
    label_matrices(suite_.matrices, names);
    // The labels of adopted tests must not stop a project.
    if (adopting_calls_.empty() || adopting_calls_.size() < matrices_.size()) {
      for (const std::string& label : manifest_.directory_labels)
        check_label(label, settings_.levels);
    }
    return std::move(suite_);
  }

 private:
  /// The calls that concern one matrix.
  struct MatrixCalls {
    const Arguments* own = nullptr;
    std::vector<const Arguments*> parameters = {};
    std::vector<const Arguments*> rules = {};
    std::vector<const Arguments*> variants = {};
    std::map<const Arguments*, SourcedAxis> sourced = {};
    double rows = 0;  ///< Of all axes together, beyond the first of each.
    bool is_in_group = false;

    void add_source(const Arguments& call, SourcedAxis axis) {
      rows += std::max<double>(static_cast<double>(axis.table.rows()) - 1, 0);
      sourced.emplace(&call, std::move(axis));
    }
  };

  static std::string matrix_of(const Arguments& call) {
    if (call.has("NAME")) return call.all("NAME")[0];
    return call.command() == Command::Define || call.positionals().empty() ? ""
                                                                           : call.positionals()[0];
  }

  void keep_matrices_with_variants(size_t directory) {
    Strings wanted = {""};
    for (const Arguments& call : calls_) {
      if (call.command() == Command::Variants && call.declaration().directory == directory)
        wanted.push_back(matrix_of(call));
    }
    const Strings matrices(wanted.begin() + 1, wanted.end());
    for (const Arguments& call : calls_) {
      if (call.command() != Command::Group) continue;
      try {
        members_of_group(call, matrices);
        wanted.push_back(matrix_of(call));
      } catch (const Error&) {
        continue;  // Its members may be other matrices.
      }
    }
    const auto is_other = [&](const Arguments& call) { return !has(wanted, matrix_of(call)); };
    calls_.erase(std::remove_if(calls_.begin(), calls_.end(), is_other), calls_.end());
  }

  /// The first pass takes the calls that refer to no matrix, and those that declare one.
  void read_declaring_call(const Arguments& call) {
    switch (call.command()) {
      case Command::Define: helper_calls_.push_back(&call); return add_helper(helpers_, call);
      case Command::Install: return call.require_one_of({"DESTINATION"});
      case Command::Defaults:
        check_defaults(call);
        return defaults_[call.declaration().directory].push_back(&call);
      case Command::AddTest: call.require_one_of({"NAME"}); return add_matrix(call);
      case Command::Adopt: adopting_calls_.push_back(&call); return add_matrix(call);
      case Command::AddMatrix:
      case Command::AddHarnessTests: return add_matrix(call);
      default: return;
    }
  }

  void add_matrix(const Arguments& call) {
    const std::string name = matrix_of(call);
    if (name.empty()) throw Error(call.place(), "the name is empty");
    if (!matrices_.emplace(name, MatrixCalls{&call}).second) {
      throw Error(call.place(), cat("the name ", quote(name), " is repeated"),
                  "each matrix and test needs a name of its own in the whole build");
    }
  }

  void find_members() {
    const Strings names = matrix_names();
    for (const Arguments& call : calls_) {
      if (call.command() != Command::Group) continue;
      errors_.attempt([&] {
        const std::string name = matrix_of(call);
        const auto [group, is_new] = groups_.try_emplace(name);
        if (!is_new || matrices_.count(name) != 0) {
          throw Error(call.place(), cat("the name ", quote(name), " is repeated"),
                      "each group, matrix and test needs a name of its own in the whole build");
        }
        group->second = members_of_group(call, names);
        for (const std::string& member : group->second) matrices_.at(member).is_in_group = true;
      });
    }
    errors_.throw_if_any();
  }

  Strings matrix_names() const {
    Strings names;
    for (const auto& entry : matrices_) names.push_back(entry.first);
    return names;
  }

  /// The second pass gives each other call to the matrices that it names, and reads tables.
  void read_referring_call(const Arguments& call) {
    switch (call.command()) {
      case Command::Param: return add_parameter_call(calls_of_matrix(call), call);
      case Command::Variants: return calls_of_matrix(call).variants.push_back(&call);
      case Command::Set:
      case Command::Level:
      case Command::Mark:
      case Command::Invalid:
      case Command::Large:
      case Command::Xfail: return add_rule_call(call);
      default: return;
    }
  }

  void add_rule_call(const Arguments& call) {
    const auto group = groups_.find(matrix_of(call));
    if (group == groups_.end()) return calls_of_matrix(call).rules.push_back(&call);
    for (const std::string& member : group->second) matrices_.at(member).rules.push_back(&call);
  }

  void list_harness_cases(MatrixCalls& calls) const {
    if (calls.own->command() != Command::AddHarnessTests) return;
    std::vector<const Arguments*> for_all_cases;
    for (const Arguments* call : calls_with_options(calls)) {
      if (call->has("EXPECT_EXIT")) {
        throw Error(call->place("EXPECT_EXIT"),
                    cat("a test framework judges the cases of ", matrix_of(*calls.own)),
                    "for a case that is to fail, use gpu_sharding_xfail() with STRICT");
      }
      if (!call->has("WHEN")) for_all_cases.push_back(call);
    }
    calls.add_source(*calls.own,
                     source_harness_cases(*calls.own, for_all_cases, manifest_, discovery_));
  }

  MatrixCalls& calls_of_matrix(const Arguments& call) {
    const std::string& name = call.positionals()[0];
    if (groups_.count(name) != 0)
      throw Error(call.place(), cat(name, " is a group"), "name one of its members");
    if (const auto found = matrices_.find(name); found != matrices_.end()) return found->second;
    Strings known = matrix_names();
    for (const auto& entry : groups_) known.push_back(entry.first);
    if (has(manifest_.other_tests, name)) {
      throw Error(call.place(), cat(quote(name), " is a test of the project's own, and no matrix"),
                  cat("name the gpu_sharding_adopt() that takes it, with WHEN \"name == ",
                      Value::of_string(name).source(), "\""));
    }
    throw Error(call.place(), cat("unknown matrix ", quote(name)),
                suggest(name, known, "the matrices are"));
  }

  void add_parameter_call(MatrixCalls& calls, const Arguments& call) {
    check_parameter_call(call);
    if (calls.own->command() == Command::Adopt && !call.has("AS")) {
      throw Error(call.place(), "each adopted test is one case, so there can be no further axis",
                  "derive a parameter with AS, or declare a matrix");
    }
    calls.parameters.push_back(&call);
    if (call.has("FILE") || call.has("COMMAND")) {
      calls.add_source(call, source_parameters(call, manifest_, discovery_));
    } else {
      calls.rows += count_rows(call) - 1;
    }
  }

  /// Each row is made before anything is planned, and each gives a matrix at least one more case.
  void check_size() const {
    double total = 0;
    const MatrixCalls* largest = nullptr;
    for (const auto& [name, calls] : matrices_) {
      total += calls.rows + 1;
      if (largest == nullptr || calls.rows > largest->rows) largest = &calls;
    }
    if (total <= kMostCases) return;
    throw Error(
        largest->own->place(),
        cat("too many cases: the axes of this matrix have ", format_amount(largest->rows + 1),
            " rows",
            total > largest->rows + 1 ? cat(" and those of the build ", format_amount(total)) : "",
            ", and the limit is ", with_commas(kMostCases)),
        "use fewer values");
  }

  uint64_t hash_of(const MatrixCalls& calls) const {
    std::vector<const Arguments*> all = defaults_and_own_call(*calls.own);
    for (const auto* more : {&helper_calls_, &calls.parameters, &calls.rules})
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

  /// Returns the `gpu_sharding_defaults` calls that apply to `own`, from the top directory down,
  /// and then `own` itself.
  std::vector<const Arguments*> defaults_and_own_call(const Arguments& own) const {
    std::vector<const Arguments*> calls = {&own};
    for (std::optional<size_t> at = own.declaration().directory; at;
         at = manifest_.directories[*at].parent) {
      calls.insert(calls.begin(), defaults_[*at].begin(), defaults_[*at].end());
    }
    return calls;
  }

  /// Returns those, and then the matrix's `gpu_sharding_set` calls.
  std::vector<const Arguments*> calls_with_options(const MatrixCalls& calls) const {
    std::vector<const Arguments*> all = defaults_and_own_call(*calls.own);
    std::copy_if(calls.rules.begin(), calls.rules.end(), std::back_inserter(all),
                 [](const Arguments* call) { return call->command() == Command::Set; });
    return all;
  }

  void add_axes(Matrix& matrix, Definitions& derived, MatrixCalls& calls) {
    if (calls.own->command() == Command::Adopt)
      add_adopted_tests(matrix, *calls.own, adoptions_.tests.at(calls.own));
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
    const auto has_the_name = [](const Parameter& parameter) { return parameter.name == "matrix"; };
    if (calls.is_in_group &&
        std::none_of(matrix.parameters.begin(), matrix.parameters.end(), has_the_name)) {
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
    matrix.may_adopt_more = matrix.adopted && adoptions_.has_unbuilt;
    const size_t earlier_warnings = suite_.warnings.size();

    const bool has_ranks = add_ranks_parameter(matrix, derived, calls_with_options(calls));

    Scope scope(name, matrix.parameters, derived, helpers_, suite_.warnings);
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
    errors_.attempt(
        [&] { matrix.options = read_options(defaults_and_own_call(*calls.own), context); });
    add_configuration_rule(matrix, *calls.own, context);
    add_rules(matrix, calls.rules, context);
    if (matrix.is_listed_late) note_late_warnings(earlier_warnings);
    where_.read_for(matrix, std::move(derived), helpers_);
    return matrix;
  }

  void note_late_warnings(size_t first) {
    if (adoptions_.has_unbuilt) return;  // Its tests may have what seems to be missing.
    for (size_t at = first; at < suite_.warnings.size(); ++at)
      suite_.late_warnings.push_back(suite_.warnings[at]);
  }

  void add_rules(Matrix& matrix, std::vector<const Arguments*>& rules, const Context& context) {
    std::stable_partition(rules.begin(), rules.end(), [&](const Arguments* call) {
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
  const Discovery& discovery_;
  std::vector<Arguments> calls_;
  std::vector<std::vector<const Arguments*>> defaults_;  ///< The calls of each directory.
  std::map<std::string, MatrixCalls> matrices_;
  std::map<std::string, Strings> groups_;  ///< The members of each.
  WhereReader where_;
  GroupDoubts group_doubts_;
  std::vector<const Arguments*> adopting_calls_;
  Adoptions adoptions_;
  std::vector<const Arguments*> helper_calls_;
  Definitions helpers_;
  ErrorCollector errors_;
  Suite suite_;
};

}  // namespace

Suite declare_suite(const Manifest& manifest, const Settings& settings,
                    const Discovery& discovery) {
  return SuiteBuilder(manifest, settings, discovery).build(std::nullopt);
}

Suite declare_variant_matrices(const Manifest& manifest, const Settings& settings,
                               const Discovery& discovery, size_t directory) {
  return SuiteBuilder(manifest, settings, discovery).build(directory);
}

}  // namespace gpu_sharding
