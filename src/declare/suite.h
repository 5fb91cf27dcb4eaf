#pragma once

#include "base/limits.h"
#include "declare/manifest.h"
#include "declare/project_test.h"
#include "declare/ratio.h"
#include "device/arch.h"
#include "expr/template.h"
#include "job/job.h"
#include "settings/settings.h"

// What a project declared, checked and with its expressions resolved.
namespace gpu_sharding {

/// Parameters that vary together.
struct Axis {
  Place place;
  /// For each row, its part of a case's name, such as `/m=64/n=128`.
  Strings labels;
  /// Whether a label has the parameters' names. The cases of a test framework go by their own.
  bool names_parameters = true;
  /// The group of each row, counted from 0, where rows are so alike that a sample need only cover
  /// the groups. It is empty if every row stands for itself.
  std::vector<uint32_t> groups = {};
  /// Where a program prints the rows, which it may do in any order, each row's place when they are
  /// sorted. Sampling goes by that. It is empty if the rows are in that order already.
  std::vector<uint32_t> ranks = {};

  /// A second way to group the rows, which a sample covers too. It may be empty.
  std::vector<uint32_t> regions = {};

  size_t rows() const { return labels.size(); }
};

struct ArchList {
  Place place;
  std::vector<Arch> archs;
  bool inherited = false;  ///< It comes from a directory's defaults, so host tests ignore it.
};

/// An option whose value is a number, worked out for each case.
using Quantity = std::shared_ptr<const Expression>;

/// A file or a folder that a case's result depends on.
struct Input {
  Template path;
  std::string base;  ///< A relative path counts from this source folder.
  Place place;
};

struct Options {
  std::optional<ArchList> arch;
  Quantity gpus;
  Quantity percent;
  Quantity memory;
  Quantity ranks;
  std::optional<Mpiexec> mpiexec;
  Quantity timeout;
  Quantity cost;
  Quantity cpus;
  Quantity retries;
  std::optional<std::vector<Template>> on_timeout;
  Strings labels;
  std::map<std::string, Template> environment;
  std::optional<Template> working_directory;
  std::optional<std::string> pass_match;
  std::optional<std::string> fail_match;
  Strings fail_expressions;      ///< The items of `FAIL_REGULAR_EXPRESSION` that CTest can read.
  Strings further_fail_matches;  ///< Those of its items that count as a `FAIL_MATCH`.
  std::optional<std::string> skip_match;
  std::optional<int> skip_code;
  std::optional<ExpectedExit> expected_exit;
  /// The most cases that may share a process. Without a harness, more than 1 means a worker.
  std::optional<size_t> batch;
  std::vector<Input> inputs;
  std::map<std::string, std::string> properties;
  /// The CTest properties, and as `$NAME` the variables, that `gpu_sharding_set` has decided. Only
  /// these overrule an adopted test's own.
  std::set<std::string> overruling;

  std::optional<std::string> whole_fail_match() const {
    Strings patterns = further_fail_matches;
    if (fail_match) patterns.insert(patterns.begin(), *fail_match);
    return patterns.empty() ? std::nullopt : std::optional(join(patterns, "|"));
  }

  /// Returns the items of a property that is a list.
  Strings listed(const std::string& property) const {
    return properties.count(property) == 0 ? Strings() : split(properties.at(property), ';');
  }
  /// Says whether a case with these options sets up or cleans up a CTest fixture.
  bool serves_fixture() const {
    return properties.count("FIXTURES_SETUP") + properties.count("FIXTURES_CLEANUP") > 0;
  }
};

/// Returns the values of `{rank}`, `{port}` and `{variant}`, which only the command and the
/// environment can use.
inline Value::Items launch_values(size_t rank, const std::string& variant) {
  return {Value::of_integer(static_cast<int64_t>(rank)),
          Value::of_string(std::string(kPortPlaceholder)), Value::of_string(variant)};
}

/// Returns the names of those values, in the same order. A name that the matrix lacks is empty.
inline Strings launch_names(bool has_ranks, bool has_variants) {
  return {has_ranks ? "rank" : "", has_ranks ? "port" : "", has_variants ? "variant" : ""};
}

struct Variants {
  Place place;
  size_t call = 0;  ///< Its number in the manifest.
  std::vector<Template> parameters;
  std::vector<Template> sources;
  std::vector<Template> definitions;
  std::vector<Template> libraries;
  std::map<std::string, std::string> files;  ///< By target, once CMake has generated them.
  std::set<std::string> stale;               ///< The targets whose files may be of older sources.
};

/// The cases of a test framework, which are a matrix's first axis.
struct HarnessCases {
  std::string name;         ///< The harness's name.
  std::vector<CaseId> ids;  ///< There is one for each row of the axis.
};

/// Why a program did not list a matrix's cases.
struct ListingFailure {
  Error error;
  bool is_unbuilt = false;
};

struct Count {
  size_t cases;
};
struct Strength {
  size_t values;  ///< Every combination of this many values is covered.
};
struct Budget {
  double seconds;
};
/// How much of its pool a level takes.
using Share = std::variant<Ratio, Count, Strength, Budget>;

enum class Sampler { Covering, Random };

struct LevelRule {
  Place place;  ///< It is empty for a level without a `gpu_sharding_level` call.
  Share share;
  std::vector<Template> per = {};   ///< The share applies within each combination of these.
  std::vector<Template> over = {};  ///< If there are any, these are covered in place of the axes.
  Sampler sampler = Sampler::Covering;
  std::optional<Expression> filter;
  /// The group that has this rule, if the matrix shares its pool with other members.
  std::optional<std::string> group = {};
};

/// A condition holds for the cases in which `when` is true, or for all cases if it has no `when`.
struct Condition {
  Place place;
  std::optional<Expression> when;
};

/// Some rows of one axis.
struct AxisRows {
  size_t axis = 0;
  std::vector<bool> marked;
};

struct Mark {
  Condition condition;
  std::optional<AxisRows> rows;
  LevelSet include = 0;
  LevelSet exclude = 0;
  std::optional<ArchList> arch;
  std::optional<Template> skip;
};

struct InvalidRule {
  Condition condition;
  std::optional<Template> reason;
};

struct XfailRule {
  Condition condition;
  std::optional<Template> reason;
  ExpectedFailure failure;
};

/// The options that a `gpu_sharding_set` call gives to some cases.
struct OptionChange {
  Condition condition;
  Options options;
};

struct Matrix {
  std::string name;
  std::string label;  ///< The start of its cases' names. Adopted tests have none.
  Place place;
  size_t directory = 0;
  /// A hash of the calls that it is made from, and of the settings that they depend on.
  uint64_t declarations_hash = 0;
  int64_t seed = 0;  ///< The setting `SEED`, for `{case.seed}`.

  std::vector<Template> command;
  Strings emulator;
  bool expand_lists = false;
  Options options;  ///< They lack the `changes`, which `Case::options` applies.
  std::vector<OptionChange> changes;
  /// The options after each combination of the changes that has been met so far.
  mutable std::map<std::vector<bool>, Options> changed_options;

  Strings programs;  ///< The names that it runs, which may be targets or their files.
  std::optional<Variants> variants;
  std::optional<HarnessCases> harness;
  /// If it adopts tests, those are the rows of its only axis. They belong to the manifest.
  std::optional<std::vector<const ProjectTest*>> adopted;
  bool may_adopt_more = false;  ///< A program whose tests are discovered is not built.

  /// Whether a program lists the matrix's cases when CTest starts. Until then, or if listing fails,
  /// the matrix has no cases.
  bool is_listed_late = false;
  std::optional<ListingFailure> listing_failure;

  std::vector<Axis> axes;
  std::vector<Parameter> parameters;
  std::map<std::string, std::shared_ptr<const Expression>> derived;

  std::vector<LevelRule> levels;
  std::vector<Mark> marks;
  std::vector<InvalidRule> invalid;
  std::vector<Condition> large;
  std::vector<XfailRule> xfail;
  /// The setting `WHERE`, if it is set and the matrix has its names.
  std::optional<Expression> where;

  /// Says whether `BATCH` lets some of its cases share a process.
  bool has_batches() const {
    const auto allows = [](const OptionChange& change) { return change.options.batch > 1U; };
    return !adopted && !axes.empty() && (options.batch > 1U || has_any(changes, allows));
  }

  /// Says whether an axis has a parameter of this name. A derived parameter does not count.
  bool has_parameter(std::string_view wanted) const {
    return has_any(parameters,
                   [&](const Parameter& parameter) { return parameter.name == wanted; });
  }

  /// Says whether some level has a `BUDGET`.
  bool has_budget() const {
    return has_any(
        levels, [](const LevelRule& rule) { return std::holds_alternative<Budget>(rule.share); });
  }

  /// Says whether some level takes its share from the pool of a group.
  bool shares_a_pool() const {
    return has_any(levels, [](const LevelRule& rule) { return rule.group.has_value(); });
  }

  double combination_count() const {
    double count = 1;
    for (const Axis& axis : axes)
      count = std::min(count * static_cast<double>(axis.rows()), kLargestCount);
    return count;
  }
};

struct Suite {
  /// They are sorted by name, so that the order of declarations decides nothing.
  std::vector<Matrix> matrices;
  std::vector<Error> warnings;
  /// These warnings concern cases that are listed late, so configuring may not see them.
  std::vector<Error> late_warnings;
  /// These count the project's own tests, as far as they are known.
  size_t plain_tests = 0;
  size_t adopted_tests = 0;
  std::set<std::string> plain_fixtures;  ///< The fixtures that the plain tests require.

  bool adopts() const {
    return has_any(matrices, [](const Matrix& matrix) { return matrix.adopted.has_value(); });
  }
};

}  // namespace gpu_sharding
