#include "declare/signatures.h"

namespace gpu_sharding {
namespace {

struct Signature {
  Arguments::Positionals positionals;
  Keywords keywords;
};

std::map<Command, Signature> make_signatures() {
  constexpr auto kFlag = Keyword::Takes::Nothing;
  constexpr auto kOne = Keyword::Takes::One;
  constexpr auto kMany = Keyword::Takes::Many;
  constexpr auto kWords = Keyword::Takes::Words;
  constexpr auto kAny = Keyword::Takes::Any;
  // `are_late` says whether some releases of the command lack the options from `CPUS` on.
  const auto with_options = [&](Keywords keywords, bool are_late = true) {
    keywords.insert(keywords.end(), {{"ARCH", kMany},
                                     {"GPUS", kOne},
                                     {"PERCENT", kOne},
                                     {"MEMORY", kOne},
                                     {"RANKS", kOne},
                                     {"MPI", kFlag},
                                     {"TIMEOUT", kOne},
                                     {"COST", kOne},
                                     {"LABELS", kWords},
                                     {"ENVIRONMENT", kWords},
                                     {"WORKING_DIRECTORY", kOne},
                                     {"PASS_MATCH", kOne},
                                     {"FAIL_MATCH", kOne},
                                     {"SKIP_RETURN_CODE", kOne},
                                     {"PROPERTIES", Keyword::Takes::Pairs},
                                     {"CPUS", kOne, are_late},
                                     {"SKIP_MATCH", kOne, are_late},
                                     {"EXPECT_EXIT", kMany, are_late},
                                     {"INPUTS", kMany, are_late},
                                     {"BATCH", kOne, are_late},
                                     {"RETRIES", kOne, are_late},
                                     {"ON_TIMEOUT", kWords, are_late}});
    return keywords;
  };
  const Keywords matrix = with_options(
      {{"COMMAND", kWords}, {"COMMAND_EXPAND_LISTS", kFlag}, {"CONFIGURATIONS", kAny}});
  Keywords test = matrix;
  test.insert(test.begin(), {"NAME", kOne});
  const Arguments::Positionals none = {0, 0, ""};
  const Arguments::Positionals a_matrix = {1, 1, "the matrix's name and then keywords"};

  std::map<Command, Signature> all;
  all[Command::AddMatrix] = {a_matrix, matrix};
  all[Command::AddTest] = {none, test};
  all[Command::Defaults] = {none, with_options({{"CI_ONLY", kFlag}})};
  all[Command::AddHarnessTests] = {
      a_matrix,
      with_options(
          {{"TARGET", kOne}, {"BATCH", kOne}, {"EXTRA_ARGS", kWords}, {"CONFIGURATIONS", kAny}})};
  all[Command::Adopt] = {
      a_matrix, with_options({{"DIRECTORY", kOne}, {"MATCHING", kOne}, {"EXCEPT", kOne}}, false)};
  all[Command::Group] = {{1, 1, "the group's name and then keywords"}, {{"MATCHING", kOne}}};
  all[Command::Set] = {a_matrix, with_options({{"WHEN", kOne}}, false)};
  all[Command::Param] = {{1, SIZE_MAX, "a matrix and a parameter's name"},
                         {{"VALUES", Keyword::Takes::Rest},
                          {"AS", kOne},
                          {"FILE", kOne},
                          {"COMMAND", Keyword::Takes::Rest}}};
  all[Command::Variants] = {
      a_matrix,
      {{"PARAMS", kMany}, {"SOURCES", kMany}, {"DEFINITIONS", kMany}, {"LINK_LIBRARIES", kMany}}};
  all[Command::Level] = {{2, 2, "a matrix and a level"},
                         {{"RATIO", kOne},
                          {"COUNT", kOne},
                          {"STRENGTH", kOne},
                          {"BUDGET", kOne},
                          {"FILTER", kOne},
                          {"PER", kMany},
                          {"OVER", kMany, true},
                          {"SAMPLER", kOne}}};
  all[Command::Mark] = {a_matrix,
                        {{"PARAM", kOne},
                         {"VALUES", kMany},
                         {"WHEN", kOne},
                         {"INCLUDE", kMany},
                         {"EXCLUDE", kMany},
                         {"ARCH", kMany},
                         {"SKIP", kOne}}};
  all[Command::Invalid] = {a_matrix, {{"WHEN", kOne}, {"REASON", kOne}}};
  all[Command::Large] = {a_matrix, {{"WHEN", kOne}}};
  all[Command::Xfail] = {a_matrix,
                         {{"WHEN", kOne},
                          {"REASON", kOne},
                          {"EXIT_CODE", kMany},
                          {"SIGNAL", kMany},
                          {"MATCH", kOne},
                          {"STRICT", kFlag}}};
  all[Command::Define] = {{1, 1, "the function's name and then keywords"},
                          {{"ARGS", kMany}, {"AS", kOne}}};
  all[Command::Install] = {none, {{"DESTINATION", kOne}, {"COMPONENT", kOne}, {"FILES", kWords}}};
  all[Command::Eval] = {{2, 2, "a variable and an expression"}, {}};
  return all;
}

}  // namespace

Arguments read_arguments(const Declaration& declaration) {
  static const std::map<Command, Signature> signatures = make_signatures();
  const Signature& signature = signatures.at(command_of(declaration));
  return {declaration, signature.positionals, signature.keywords};
}

}  // namespace gpu_sharding
