#include "declare/options.h"

#include <array>

#include "base/number.h"
#include "declare/properties.h"
#include "expr/parse.h"
#include "settings/labels.h"

namespace gpu_sharding {
namespace {

constexpr std::array<std::pair<std::string_view, Quantity Options::*>, 8> kQuantities = {{
    {"RANKS", &Options::ranks},
    {"PERCENT", &Options::percent},
    {"GPUS", &Options::gpus},
    {"MEMORY", &Options::memory},
    {"TIMEOUT", &Options::timeout},
    {"COST", &Options::cost},
    {"CPUS", &Options::cpus},
    {"RETRIES", &Options::retries},
}};

/// `PERCENT` and `MEMORY` are two ways to say one thing, so the nearer of them wins.
void keep_nearest_share(Options& options, const std::vector<const Arguments*>& calls) {
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    if (!(*call)->has("PERCENT") && !(*call)->has("MEMORY")) continue;
    (*call)->require_one_of({"PERCENT", "MEMORY"});
    ((*call)->has("PERCENT") ? options.memory : options.percent).reset();
    return;
  }
}

void read_mpiexec(Options& options, const Arguments& call, const Context& context) {
  if (!call.has("MPI")) return;
  if (!has(context.launch_names, "rank"))
    throw Error(call.place("MPI"), "MPI needs RANKS", "add RANKS <number of processes>");
  options.mpiexec = call.declaration().mpiexec;
  if (options.mpiexec) return;
  throw Error(call.place("MPI"), "MPIEXEC_EXECUTABLE is not set",
              "call find_package(MPI) before this, and check that it finds mpiexec");
}

std::optional<ExpectedExit> read_expected_exit(const Arguments& call) {
  if (!call.has("EXPECT_EXIT")) return std::nullopt;
  const Place place = call.place("EXPECT_EXIT");
  ExpectedExit expected;
  for (const std::string& word : call.all("EXPECT_EXIT")) {
    const int64_t code = parse_integer(word).value_or(-1);
    if (lower(word) == "nonzero") {
      expected.any_nonzero = true;
    } else if (code == 126 || code == 127) {
      throw Error(place, cat("exit code ", word, " says that a program could not start"),
                  "if that is the test, use gpu_sharding_xfail() with EXIT_CODE");
    } else if (code < 0 || code > 255) {
      throw Error(place, cat(quote(word), " is not an exit code"),
                  "write codes from 0 to 255, or nonzero");
    } else {
      expected.codes.push_back(static_cast<int>(code));
    }
  }
  return expected;
}

/// Returns the CTest properties that the options stand for, and their variables as `$NAME`.
std::set<std::string> properties_decided_by(const Options& options) {
  std::set<std::string> keys;
  if (options.timeout) keys.insert("TIMEOUT");
  if (options.cost) keys.insert("COST");
  if (options.cpus) keys.insert("PROCESSORS");
  if (options.working_directory) keys.insert("WORKING_DIRECTORY");
  if (options.skip_code) keys.insert("SKIP_RETURN_CODE");
  for (const auto& [key, value] : options.properties) keys.insert(key);
  for (const auto& [name, value] : options.environment) keys.insert("$" + name);
  return keys;
}

void read_environment(Options& options, const Arguments& call, const Context& context) {
  const Place place = call.place("ENVIRONMENT");
  for (const std::string& assignment : call.all_evaluated("ENVIRONMENT")) {
    const size_t equals = assignment.find('=');
    if (assignment.empty() || starts_with(assignment, "$<")) continue;  // It has no value yet.
    if (equals == 0 || equals == std::string::npos) {
      throw Error(place, cat(quote(assignment), " is not of the form NAME=value"));
    }
    options.environment[assignment.substr(0, equals)] =
        read_rank_template(assignment.substr(equals + 1), place, context);
  }
}

void read_labels(Options& options, const Arguments& call, const Context& context) {
  for (const std::string& label : split(join(call.all_evaluated("LABELS"), ";"), ';')) {
    at_place(call.place("LABELS"), [&] { check_label(label, context.settings.levels); });
    if (contains(label, "{")) {
      context.warnings.emplace_back(
          call.place("LABELS"), cat(quote(label), " is not expanded"),
          "labels are the same for every case; select by value with ctest -R");
    }
    if (!label.empty() && !has(options.labels, label)) options.labels.push_back(label);
  }
}

void read_inputs(Options& options, const Arguments& call, const Context& context) {
  const Place place = call.place("INPUTS");
  const std::string& base = context.manifest.directories[call.declaration().directory].source_dir;
  for (const std::string& path : split(join(call.all_evaluated("INPUTS"), ";"), ';')) {
    if (path.empty()) continue;
    options.inputs.push_back({read_template(path, place, context), base, place});
    refuse_case_folder(options.inputs.back().path, place);
  }
}

std::optional<std::vector<Template>> read_on_timeout(const Arguments& call,
                                                     const Context& context) {
  if (!call.has("ON_TIMEOUT")) return std::nullopt;
  const Place place = call.place("ON_TIMEOUT");
  if (call.all("ON_TIMEOUT").front().empty()) throw Error(place, "the program's name is empty");
  std::vector<Template> words;
  for (const std::string& word : call.all_evaluated("ON_TIMEOUT"))
    words.push_back(read_template(word, place, context, {"pid"}));
  return words;
}

std::optional<size_t> read_batch(const Arguments& call) {
  if (!call.has("BATCH")) return std::nullopt;
  if (call.command() == Command::Adopt)
    throw Error(call.place("BATCH"), "each adopted test is a process of its own",
                "for batches, declare the program with gpu_sharding_add_gtests() or as a worker");
  const std::string text = call.all("BATCH").back();
  const int64_t cases = parse_integer(text).value_or(0);
  if (cases >= 1) return static_cast<size_t>(cases);
  throw Error(call.place("BATCH"), cat(quote(text), " is not a number of cases"),
              "write 1 or more");
}

void read_properties(Options& options, const Arguments& call) {
  const Strings words = call.all_evaluated("PROPERTIES");
  for (size_t at = 0; at < words.size(); at += 2) {
    if (is_turned_off(words[at], words[at + 1])) continue;
    at_place(call.place("PROPERTIES"), [&] { check_property(words[at]); });
    options.properties[words[at]] = words[at + 1];
  }
}

}  // namespace

const Arguments& last_call_with(const std::vector<const Arguments*>& calls,
                                std::string_view keyword) {
  const auto found = std::find_if(calls.rbegin(), calls.rend(),
                                  [&](const Arguments* call) { return call->has(keyword); });
  return found == calls.rend() ? *calls.back() : **found;
}

bool add_ranks_parameter(const Matrix& matrix, Definitions& derived,
                         const std::vector<const Arguments*>& calls) {
  const Arguments& last = last_call_with(calls, "RANKS");
  if (!last.has("RANKS")) return false;
  const auto is_taken = [&](const std::string& name) {
    return derived.count(name) != 0 || matrix.has_parameter(name);
  };
  const Place place = last.place("RANKS");
  for (const std::string& name : launch_names(true, false)) {
    if (!is_taken(name)) continue;
    throw Error(place, cat("with RANKS, {", name, "} is the launcher's"),
                cat("rename the parameter ", quote(name), " of ", matrix.name));
  }
  std::string text = "1";
  for (const Arguments* call : calls) {
    const auto ranks = call->one("RANKS");
    const auto when = call->one("WHEN");
    if (ranks) text = when ? cat("(", *ranks, ") if (", *when, ") else (", text, ")") : *ranks;
  }
  if (!is_taken("ranks")) derived.emplace("ranks", Definition{{}, parse_expression(text, place)});
  return true;
}

Options read_options(const std::vector<const Arguments*>& calls, const Context& context) {
  Options options;
  for (const Arguments* call : calls) {
    auto archs = read_archs(*call);
    if (archs && (context.settings.in_ci || !call->has("CI_ONLY"))) {
      archs->inherited = call != calls.back();
      options.arch = std::move(archs);
    }
    read_environment(options, *call, context);
    read_labels(options, *call, context);
    read_inputs(options, *call, context);
    read_properties(options, *call);
  }
  for (const auto& [keyword, member] : kQuantities) {
    const Arguments& call = last_call_with(calls, keyword);
    if (const auto text = call.one(keyword)) {
      options.*member = std::make_shared<const Expression>(
          context.scope.resolve(parse_expression(*text, call.place(keyword))));
    }
  }
  if (const Arguments& call = last_call_with(calls, "WORKING_DIRECTORY");
      call.has("WORKING_DIRECTORY")) {
    options.working_directory = read_template(call.all_evaluated("WORKING_DIRECTORY").back(),
                                              call.place("WORKING_DIRECTORY"), context);
  }
  keep_nearest_share(options, calls);
  read_mpiexec(options, last_call_with(calls, "MPI"), context);
  options.batch = read_batch(last_call_with(calls, "BATCH"));
  options.on_timeout = read_on_timeout(last_call_with(calls, "ON_TIMEOUT"), context);
  options.skip_match = read_regex(last_call_with(calls, "SKIP_MATCH"), "SKIP_MATCH");
  options.expected_exit = read_expected_exit(last_call_with(calls, "EXPECT_EXIT"));
  options.pass_match = read_regex(last_call_with(calls, "PASS_MATCH"), "PASS_MATCH");
  options.fail_match = read_regex(last_call_with(calls, "FAIL_MATCH"), "FAIL_MATCH");
  at_place(calls.back()->place("PROPERTIES"), [&] { read_fail_expressions(options); });
  const Arguments& skip_call = last_call_with(calls, "SKIP_RETURN_CODE");
  if (const auto code = skip_call.one("SKIP_RETURN_CODE")) {
    options.skip_code = read_exit_code(*code, skip_call.place("SKIP_RETURN_CODE"));
  }
  return options;
}

void add_option_change(Matrix& matrix, const Arguments& call, const Context& context) {
  if (call.declaration().call->arguments.size() == (call.has("WHEN") ? 3 : 1))
    throw Error(call.place(), "the call sets nothing", "add an option, such as GPUS 0");
  OptionChange change{{call.place(), read_predicate(call, "WHEN", context.scope)},
                      read_options({&call}, context)};
  if (change.condition.when || !matrix.changes.empty()) {
    matrix.changes.push_back(std::move(change));
  } else {
    apply_change(matrix.options, change.options);
  }
}

void apply_change(Options& options, const Options& change) {
  const auto take = [&](auto member) {
    if (change.*member) options.*member = change.*member;
  };
  if (change.percent || change.memory) options.percent = options.memory = nullptr;
  for (const auto& [keyword, member] : kQuantities) take(member);
  take(&Options::arch);
  take(&Options::batch);
  take(&Options::on_timeout);
  take(&Options::mpiexec);
  take(&Options::working_directory);
  take(&Options::pass_match);
  take(&Options::fail_match);
  take(&Options::skip_match);
  take(&Options::skip_code);
  take(&Options::expected_exit);
  if (change.properties.count("FAIL_REGULAR_EXPRESSION") != 0) {
    options.fail_expressions = change.fail_expressions;
    options.further_fail_matches = change.further_fail_matches;
  }
  for (const std::string& label : change.labels) {
    if (!has(options.labels, label)) options.labels.push_back(label);
  }
  options.inputs.insert(options.inputs.end(), change.inputs.begin(), change.inputs.end());
  for (const auto& [name, value] : change.environment) options.environment[name] = value;
  for (const auto& [key, value] : change.properties) options.properties[key] = value;
  options.overruling.merge(properties_decided_by(change));
}

void check_defaults(const Arguments& arguments) {
  if (!read_archs(arguments) && arguments.has("CI_ONLY")) {
    throw Error(arguments.place(), "CI_ONLY applies to ARCH, which is missing");
  }
  for (const auto& [keyword, member] : kQuantities) {
    if (const auto text = arguments.one(keyword)) parse_expression(*text, arguments.place(keyword));
  }
}

}  // namespace gpu_sharding
