#include "plan/variants.h"

#include "base/hash.h"
#include "plan/space/examples.h"
#include "plan/space/pruning.h"

namespace gpu_sharding {
namespace {

Strings expand_each(const Case& current, const std::vector<Template>& templates) {
  Strings texts;
  for (const Template& text : templates) texts.push_back(current.expand(text));
  return texts;
}

/// Returns how to spell the project's entry for code that must match these lists, or nothing if the
/// code cannot run there. An entry that names no single architecture, such as `OFF`, stays as it
/// is.
std::optional<std::string> spelling_within(const std::vector<const ArchList*>& lists,
                                           const std::string& entry) {
  const std::string kind = ends_with(entry, "-real") || ends_with(entry, "-virtual")
                               ? entry.substr(entry.rfind('-'))
                               : "";
  const auto capability = Capability::parse(entry.substr(0, entry.size() - kind.size()));
  Device device;
  device.vendor = vendor_of_arch(entry);
  device.arch = capability ? cat(capability->cc) : entry;
  if (!capability && (device.vendor != Vendor::Amd || contains(entry, "generic"))) return entry;

  std::string spelling = entry;
  for (const ArchList* list : lists) {
    const auto match = std::find_if(list->archs.begin(), list->archs.end(),
                                    [&](const Arch& arch) { return arch.matches(device); });
    if (match == list->archs.end()) return std::nullopt;
    const auto marked = Capability::parse(match->text());
    if (capability && marked && capability->suffix == Capability::Suffix::None &&
        marked->suffix != capability->suffix) {
      // A compiler knows 101 and 110 by one name only, which is the project's.
      const bool is_renamed = marked->cc == 101 || capability->cc == 101;
      spelling = Capability{is_renamed ? capability->cc : marked->cc, marked->suffix}.text() + kind;
    }
  }
  return spelling;
}

/// Returns cases among which every variant occurs, with each of its limits and sources.
std::shared_ptr<const CaseSet> cases_for_variants(const Matrix& matrix) {
  try {
    CaseList cases(matrix);
    if (is_worth_diagrams(matrix)) {
      add_example_of_each_variant(cases, matrix);
      return std::move(cases).finish();
    }
  } catch (const TooTangled&) {
    if (matrix.combination_count() > kMostCases) throw;
  }
  return every_combination(matrix);
}

}  // namespace

void add_example_of_each_variant(CaseList& cases, const Matrix& matrix) {
  constexpr size_t kMostExamples = 1'000'000;
  const Variants& variants = matrix.variants.value();
  std::vector<Template> all;
  for (const auto* own :
       {&variants.parameters, &variants.sources, &variants.definitions, &variants.libraries})
    all.insert(all.end(), own->begin(), own->end());
  try {
    add_example_of_each_text(cases, matrix, while_configuring(make_machine({}, {})), all,
                             kMostExamples);
  } catch (const TooTangled& error) {
    if (error.excerpt) throw;
    throw TooTangled(
        Error(variants.place, cat(matrix.name, " has too many variants to make a target for each"),
              "name fewer parameters in PARAMS, and pass the others to the program when it runs"));
  }
}

std::string variant_target(const Case& current) {
  constexpr size_t kLongestName = 100;
  Strings parts = expand_each(current, current.matrix().variants.value().parameters);
  parts.insert(parts.begin(), current.matrix().name);
  const uint64_t hash = scramble(hash_text(join(parts, "\n")));
  bool faithful = true;
  for (std::string& part : parts) {
    const bool is_tuple = contains(part, ",") && is_digits(replace_all(part, ",", ""));
    // The tuple (1,2) is written `1x2`, so a value that is really `1x2` needs the hash.
    faithful =
        faithful && (is_tuple || (has_only_word_characters_or(part, "-") &&
                                  !(contains(part, "x") && is_digits(replace_all(part, "x", "")))));
    for (char& c : part) {
      if (!is_word_character(c) && c != '-') c = c == ',' ? 'x' : '_';
    }
  }
  const std::string name = join(parts, ".");
  return faithful && name.size() <= kLongestName
             ? name
             : cat(name.substr(0, kLongestName), "-", short_hash(hash));
}

std::map<std::string, Variant> variants_of(const Matrix& matrix, const Settings& settings) {
  std::map<std::string, Variant> found;
  if (!matrix.variants) return found;
  const Machine anywhere = while_configuring(make_machine({}, {}));
  RuleEvaluator rules(anywhere, settings);
  const auto set = cases_for_variants(matrix);
  Case current(*set, anywhere);
  for (CaseNumber number = 0; number < set->size(); ++number) {
    current.seek(number);
    const Eligibility& eligibility = rules.evaluate(current);
    if (eligibility.barred && eligibility.barred->rule <= Rule::Invalid) continue;
    const Variant own{expand_each(current, matrix.variants->sources),
                      expand_each(current, matrix.variants->definitions),
                      expand_each(current, matrix.variants->libraries),
                      {}};
    Variant& variant = found.emplace(variant_target(current), own).first->second;
    if (variant.sources != own.sources || variant.definitions != own.definitions ||
        variant.libraries != own.libraries) {
      throw Error(
          matrix.variants->place,
          cat("two cases would build ", variant_target(current), " differently; one is ",
              current.name()),
          "list in PARAMS every parameter that SOURCES, DEFINITIONS and LINK_LIBRARIES use");
    }
    variant.limits.insert(eligibility.archs);
  }
  return found;
}

Strings architectures_for(const Variant& variant, const Strings& project_archs) {
  Strings chosen;
  for (const std::string& entry : project_archs) {
    std::optional<std::string> best;
    for (const auto& lists : variant.limits) {
      const auto spelling = spelling_within(lists, entry);
      // A spelling with a suffix is longer, and wins. Between suffixes `a` wins, because it allows
      // all that `f` does.
      if (spelling &&
          (!best || std::pair(spelling->size(), *best) > std::pair(best->size(), *spelling)))
        best = spelling;
    }
    if (best && !has(chosen, *best)) chosen.push_back(*best);
  }
  return chosen;
}

bool is_needed_in_level(const Plan& plan, const CasePlan& planned, size_t level) {
  // These two settings choose the shards only when CTest starts.
  const Settings& settings = plan.settings;
  const bool may_be_here = settings.budget || !settings.reuse.empty() ||
                           settings.sharding.chosen.value_or(planned.shard) == planned.shard;
  return planned.is_on_call || ((planned.levels & level_bit(level)) != 0 && may_be_here);
}

LevelTargets targets_of_level(const Plan& plan, size_t level) {
  LevelTargets targets;
  const auto runs = [&](const CasePlan& planned) {
    return is_needed_in_level(plan, planned, level);
  };
  for (const MatrixPlan& part : plan.matrices) {
    const Matrix& matrix = *part.matrix;
    if (matrix.adopted) continue;
    if (matrix.is_listed_late || matrix.options.serves_fixture() || has_any(part.cases, runs)) {
      targets.programs.insert(matrix.programs.begin(), matrix.programs.end());
    }
    const auto is_parameter = [](const Node& node) { return node.kind == Node::Kind::Parameter; };
    const auto is_unknown = [](const Node& node) {
      return node.kind == Node::Kind::Local || starts_with(node.name, "device.") ||
             node.name == "case.dir";
    };
    const Template& program = matrix.command.front();
    // In a command such as `$<TARGET_FILE_DIR:gemm_f16>/gemm_{dtype}`, each case names its own
    // program. The file's name is taken to be the target's.
    const bool named_by_case = program.any_field(is_parameter) && !program.any_field(is_unknown);
    if (!matrix.variants && !named_by_case) continue;
    for_each_case(plan, part, runs, [&](const Case& current, const CasePlan&) {
      if (matrix.variants) targets.variants.insert(variant_target(current));
      if (named_by_case) targets.programs.insert(split("/" + current.expand(program), '/').back());
    });
  }
  return targets;
}

}  // namespace gpu_sharding
