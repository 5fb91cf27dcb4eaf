#include "ctest/invocation.h"

#include "base/number.h"

namespace gpu_sharding {
namespace {

bool is_one_of(std::string_view argument, std::string_view options) {
  return !argument.empty() && has(split(options, ' '), argument);
}

std::optional<Filters::Kind> filter_kind(std::string_view option) {
  if (is_one_of(option, "-L --label-regex")) return Filters::Kind::Label;
  if (is_one_of(option, "-LE --label-exclude")) return Filters::Kind::ExcludedLabel;
  if (is_one_of(option, "-R --tests-regex")) return Filters::Kind::Name;
  if (is_one_of(option, "-E --exclude-regex")) return Filters::Kind::ExcludedName;
  return std::nullopt;
}

// These flags, and the options with a value below them, do not change which tests the filters let
// through.
constexpr std::string_view kHarmlessFlags =
    "-V -VV --verbose --extra-verbose -Q --quiet --debug --progress --output-on-failure "
    "--stop-on-failure --schedule-random --force-new-ctest-process --no-label-summary "
    "--no-subproject-summary --no-compress-output --rerun-failed -j --parallel -N --print-labels "
    "--show-only --no-tests";
constexpr std::string_view kHarmlessOptions =
    "-C --build-config --test-dir --timeout --stop-time --test-load --repeat --repeat-until-fail "
    "-O --output-log --output-junit --resource-spec-file --max-width --test-output-size-passed "
    "--test-output-size-failed --test-output-truncation --schedule-random-seed -T --test-action";

bool is_job_count(std::string_view argument) {
  if (!strip_prefix(argument, "-j")) strip_prefix(argument, "--parallel=");
  return is_digits(argument);
}

class InvocationReader {
 public:
  Invocation read(const Strings& command_line, const Strings& directory_labels) {
    const std::string& program = result_.program = command_line.empty() ? "" : command_line[0];
    only_filters_select_ = contains(program.substr(program.rfind('/') + 1), "ctest");
    for (size_t at = 1; at < command_line.size(); ++at) {
      const std::string* next = at + 1 < command_line.size() ? &command_line[at + 1] : nullptr;
      if (read_argument(command_line[at], next)) ++at;
    }
    for (const std::string& label : directory_labels)
      patterns_known_ = patterns_known_ && !filters_.depends_on_label(label);
    if (only_filters_select_ && patterns_known_) result_.filters = filters_;
    result_.must_run_a_test = only_filters_select_ && !result_.only_lists && !excuses_no_match_;
    return result_;
  }

 private:
  /// Says whether the argument takes the next one as its value.
  bool read_argument(const std::string& argument, const std::string* next) {
    const std::string option = argument.substr(0, argument.find('='));
    const bool has_own_value = option != argument;
    note_mode(option);
    if (argument == "--timeout" && next != nullptr) result_.timeout = parse_float(*next);
    if (const auto kind = filter_kind(option); kind && (has_own_value || next != nullptr)) {
      const std::string pattern = has_own_value ? argument.substr(option.size() + 1) : *next;
      result_.filter_arguments.insert(result_.filter_arguments.end(), {option, pattern});
      patterns_known_ = filters_.add(*kind, pattern) && patterns_known_;
      return !has_own_value;
    }
    if (is_one_of(option, kHarmlessOptions)) return !has_own_value;
    if (!is_one_of(option, kHarmlessFlags) && !is_job_count(argument)) only_filters_select_ = false;
    return false;
  }

  void note_mode(const std::string& option) {
    if (option == "--rerun-failed") result_.reruns_failed = true;
    if (option == "--no-tests") excuses_no_match_ = true;
    if (is_one_of(option, "--repeat --repeat-until-fail")) result_.repeats = true;
    if (is_one_of(option, "-N --print-labels --show-only")) result_.only_lists = true;
  }

  Invocation result_;
  Filters filters_;
  bool only_filters_select_ = false;
  bool patterns_known_ = true;
  bool excuses_no_match_ = false;
};

}  // namespace

Invocation read_invocation(const Strings& command_line, const Strings& directory_labels) {
  return InvocationReader().read(command_line, directory_labels);
}

}  // namespace gpu_sharding
