#include "declare/rules.h"

#include "base/number.h"
#include "base/suggest.h"
#include "declare/options.h"
#include "declare/parameters.h"
#include "expr/parse.h"

namespace gpu_sharding {
namespace {

Condition read_condition(const Arguments& arguments, const Context& context) {
  return {arguments.place(), read_predicate(arguments, "WHEN", context.scope)};
}

std::optional<Template> read_reason(const Arguments& arguments, std::string_view keyword,
                                    const Context& context) {
  const auto text = arguments.one(keyword);
  if (!text) return std::nullopt;
  Template reason(*text, arguments.place(keyword), context.scope);
  refuse_case_folder(reason, arguments.place(keyword));
  return reason;
}

Share read_share(const Arguments& arguments) {
  const Strings keywords = {"RATIO", "COUNT", "STRENGTH", "BUDGET"};
  const auto keyword = std::find_if(keywords.begin(), keywords.end(),
                                    [&](const std::string& word) { return arguments.has(word); });
  if (keyword == keywords.end()) return Ratio();
  arguments.require_one_of(keywords);
  const std::string text = arguments.all(*keyword).back();
  const Place place = arguments.place(*keyword);
  if (*keyword == "RATIO") return at_place(place, [&] { return Ratio::parse(text); });
  const int64_t whole = parse_integer(text).value_or(-1);
  if (*keyword == "COUNT") {
    if (whole < 0)
      throw Error(place, cat(quote(text), " is not a number of cases"), "for a share, use RATIO");
    return whole == 0 ? Share(Ratio::parse("0")) : Count{static_cast<size_t>(whole)};
  }
  if (*keyword == "STRENGTH") {
    if (whole >= 1 && static_cast<size_t>(whole) <= kHighestStrength)
      return Strength{static_cast<size_t>(whole)};
    throw Error(place, cat(quote(text), " is not a strength from 1 to ", kHighestStrength),
                "2 covers every pair of values");
  }
  const double seconds = parse_float(text).value_or(0);
  if (seconds <= 0)
    throw Error(place, cat(quote(text), " is not a positive number of seconds"),
                "write it like 600");
  return Budget{seconds};
}

std::vector<Template> read_parameter_names(const Matrix& matrix, const Arguments& arguments,
                                           std::string_view keyword, const Context& context) {
  std::vector<Template> templates;
  std::set<std::string> seen;
  for (const std::string& name : arguments.all(keyword)) {
    require_parameter(matrix, name, arguments.place(keyword));
    if (seen.insert(name).second)
      templates.emplace_back(cat("{", name, "}"), arguments.place(keyword), context.scope);
  }
  return templates;
}

void add_level(Matrix& matrix, const Arguments& arguments, const Context& context) {
  const std::string& name = arguments.positionals()[1];
  LevelRule& rule = matrix.levels[level_index(context.settings.levels, name)];
  const std::string& owner = arguments.positionals()[0];
  if (rule.place.call && owner != matrix.name && !rule.group) return;
  if (rule.place.call && rule.group.value_or(owner) != owner) {
    throw Error(cat(matrix.name, " is in the groups ", *rule.group, " and ", owner,
                    ", which both have a rule for level ", name),
                "make the groups' patterns exclude each other, or give it a rule of its own");
  }
  if (rule.place.call) {
    throw Error(cat(owner, " already has a rule for level ", name),
                "give RATIO and FILTER in one call, and join filters with 'and'");
  }
  rule.place = arguments.place();
  if (owner != matrix.name) rule.group = owner;
  rule.share = read_share(arguments);
  rule.per = read_parameter_names(matrix, arguments, "PER", context);
  rule.over = read_parameter_names(matrix, arguments, "OVER", context);
  const std::string sampler = arguments.one("SAMPLER").value_or("covering");
  if (sampler != "covering" && sampler != "random") {
    throw Error(cat("unknown sampler ", quote(sampler)),
                suggest(sampler, {"covering", "random"}, "the samplers are"));
  }
  rule.sampler = sampler == "covering" ? Sampler::Covering : Sampler::Random;
  for (const char* keyword : {"STRENGTH", "OVER"}) {
    if (rule.sampler == Sampler::Random && arguments.has(keyword))
      throw Error(cat(keyword, " needs the covering sampler"));
  }
  rule.filter = read_predicate(arguments, "FILTER", context.scope);
}

LevelSet read_levels(const Arguments& arguments, std::string_view keyword, const Context& context) {
  LevelSet levels = 0;
  for (const std::string& name : arguments.all(keyword)) {
    levels |= level_bit(at_place(arguments.place(keyword),
                                 [&] { return level_index(context.settings.levels, name); }));
  }
  return levels;
}

void read_marked_values(Mark& mark, const Matrix& matrix, const std::string& name,
                        const Arguments& arguments, const Context& context) {
  arguments.require_one_of({"VALUES"});
  require_parameter(matrix, name, arguments.place("PARAM"));
  for (const Parameter& parameter : matrix.parameters) {
    if (parameter.name == name)
      mark.rows = rows_with_values(parameter, arguments, context.unknown_values);
  }
  if (mark.rows) return;
  // A derived parameter has no rows, so its values become a condition.
  Value::Items values;
  for (const Cell& cell : read_cells(arguments)) values.push_back(cell.value);
  mark.condition.when = context.scope.resolve(parse_expression(
      cat(name, " in ", Value::of_tuple(values).source()), arguments.place("VALUES")));
}

void add_mark(Matrix& matrix, const Arguments& arguments, const Context& context) {
  arguments.require_one_of({"PARAM", "WHEN"});
  Mark mark;
  mark.condition = read_condition(arguments, context);
  if (const auto name = arguments.one("PARAM")) {
    read_marked_values(mark, matrix, *name, arguments, context);
  } else if (arguments.has("VALUES")) {
    throw Error("VALUES goes with PARAM, not with WHEN");
  }
  mark.include = read_levels(arguments, "INCLUDE", context);
  mark.exclude = read_levels(arguments, "EXCLUDE", context);
  mark.arch = read_archs(arguments);
  mark.skip = read_reason(arguments, "SKIP", context);
  if (mark.include == 0 && mark.exclude == 0 && !mark.arch && !mark.skip) {
    throw Error("the mark does nothing", "add INCLUDE, EXCLUDE, ARCH or SKIP");
  }
  matrix.marks.push_back(std::move(mark));
}

std::string read_signal(const std::string& typed, const Place& place) {
  static const Strings known = split(
      "SIGABRT SIGALRM SIGBUS SIGFPE SIGHUP SIGILL SIGINT SIGKILL SIGPIPE SIGQUIT SIGSEGV SIGSYS "
      "SIGTERM SIGTRAP SIGUSR1 SIGUSR2 SIGXCPU SIGXFSZ",
      ' ');
  std::string name = starts_with(upper(typed), "SIG") ? upper(typed) : "SIG" + upper(typed);
  if (has(known, name)) return name;
  throw Error(place, cat("unknown signal ", quote(typed)), suggest(name, known, "the signals are"));
}

void add_xfail(Matrix& matrix, const Arguments& arguments, const Context& context) {
  XfailRule rule{read_condition(arguments, context), read_reason(arguments, "REASON", context), {}};
  for (const std::string& code : arguments.all("EXIT_CODE")) {
    rule.failure.exit_codes.push_back(read_exit_code(code, arguments.place("EXIT_CODE")));
  }
  for (const std::string& signal : arguments.all("SIGNAL")) {
    rule.failure.signals.push_back(read_signal(signal, arguments.place("SIGNAL")));
  }
  rule.failure.match = read_regex(arguments, "MATCH");
  rule.failure.strict = arguments.has("STRICT");
  matrix.xfail.push_back(std::move(rule));
}

}  // namespace

void add_rule(Matrix& matrix, const Arguments& arguments, const Context& context) {
  const Command command = arguments.command();
  at_place(arguments.place(), [&] {
    if (command == Command::Set) add_option_change(matrix, arguments, context);
    if (command == Command::Level) add_level(matrix, arguments, context);
    if (command == Command::Mark) add_mark(matrix, arguments, context);
    if (command == Command::Xfail) add_xfail(matrix, arguments, context);
    if (command == Command::Large) matrix.large.push_back(read_condition(arguments, context));
    if (command == Command::Invalid) {
      matrix.invalid.push_back(
          {read_condition(arguments, context), read_reason(arguments, "REASON", context)});
    }
  });
}

void add_configuration_rule(Matrix& matrix, const Arguments& arguments, const Context& context) {
  const std::string wanted = join(arguments.all("CONFIGURATIONS"), ";");
  if (wanted.empty() || has(split(lower(wanted), ';'), lower(context.settings.configuration))) {
    return;
  }
  Mark mark;
  mark.condition.place = arguments.place("CONFIGURATIONS");
  mark.skip = Template::literal("only in the configuration " + replace_all(wanted, ";", " or "));
  matrix.marks.push_back(std::move(mark));
}

}  // namespace gpu_sharding
