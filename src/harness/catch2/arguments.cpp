#include "harness/catch2/arguments.h"

#include "base/error.h"

namespace gpu_sharding {
namespace {

std::string catch2_option_in(const std::string& word) {
  return starts_with(word, "-") ? word.substr(0, word.find_first_of("=: ")) : "";
}

/// An option that the program has added is taken to have a value, unless `=` gives it one.
bool takes_next_catch2_word(const std::string& word) {
  static const Strings flags = {"-s",
                                "--success",
                                "-a",
                                "--abort",
                                "-e",
                                "--nothrow",
                                "-i",
                                "--invisibles",
                                "-b",
                                "--break",
                                "-#",
                                "--filenames-as-tags",
                                "--skip-benchmarks",
                                "--benchmark-no-analysis",
                                "--allow-running-no-tests"};
  return !word.empty() && catch2_option_in(word) == word && !has(flags, word);
}

}  // namespace

bool has_catch2_option(const Strings& words, const Strings& names) {
  return has_any(words,
                 [&](const std::string& word) { return has(names, catch2_option_in(word)); });
}

Strings without_catch2_options(const Strings& words, const Strings& names) {
  Strings kept;
  for (size_t at = 0; at < words.size(); ++at) {
    if (!has(names, catch2_option_in(words[at]))) {
      kept.push_back(words[at]);
    } else if (takes_next_catch2_word(words[at])) {
      ++at;
    }
  }
  return kept;
}

void check_catch2_arguments(const Strings& words) {
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const std::string option = catch2_option_in(word);
    const std::string& value =
        takes_next_catch2_word(word) && at + 1 < words.size() ? words[++at] : word;
    const bool is_reporter = option == "-r" || option == "--reporter";
    if (option == "-o" || option == "--out" || (is_reporter && !contains(value, "::out="))) {
      throw Error(
          cat(quote(option), " would replace the report that the verdicts are read from"),
          "gpu-sharding merge writes JUnit; Catch2 3 also takes --reporter <name>::out=<file>");
    }
    if (option == "--shard-count" || option == "--shard-index") {
      throw Error(cat(quote(option), " would leave out cases that are planned"),
                  "set GPU_SHARDING_SHARD instead");
    }
    // Catch2 runs what any alternative selects, and only the last would be narrowed to the batch.
    const std::string constant = word.substr(0, word.find('{'));
    const bool has_alternatives = option.empty() && contains(replace_all(constant, "\\,", ""), ",");
    if (has_alternatives || option == "-f" || option == "--input-file") {
      throw Error(
          cat(quote(word), " would make every process run all the cases that it selects"),
          "use a filter without a comma, or a rule such as gpu_sharding_invalid(<name> WHEN "
          "\"'a' not in tags and 'b' not in tags\")");
    }
  }
}

}  // namespace gpu_sharding
