#include "targets.h"

#include <set>
#include <stdexcept>

#include "base/unicode.h"
#include "declare/manifest.h"
#include "declare/ratio.h"
#include "device/arch.h"
#include "discover/csv.h"
#include "discover/json_rows.h"
#include "expr/evaluate.h"
#include "expr/literal.h"
#include "expr/parse.h"
#include "expr/template.h"
#include "harness/gtest/listing.h"
#include "journal/seal.h"
#include "report/diagnostic.h"
#include "report/html.h"
#include "report/junit.h"
#include "report/markdown.h"
#include "report/merge_json.h"

namespace gpu_sharding::fuzz {
namespace {

void require(bool holds, const std::string& claim) {
  if (!holds) throw std::logic_error(claim);
}

/// Nothing if the step refuses, in which case its error must be fit to show.
template <class Step>
auto unless_refused(const Step& step) -> std::optional<decltype(step())> {
  try {
    return step();
  } catch (const Error& error) {
    const std::string shown = format_error(error);
    require(!error.message.empty() && !shown.empty(), "an error has a message");
    require(shown.find_first_of("\x1b\r\x7f") == std::string::npos, "an error is only text");
    return std::nullopt;
  }
}

/// A matrix with one case, on one device.
struct OneCase {
  OneCase() {
    for (const Parameter& parameter : parameters) bindings.cells.push_back(parameter.cells.data());
    device.arch = "90";
    device.memory = 1 << 30;
    bindings.device = &device;
  }

  Value value_of(const std::string& text) {
    return evaluate(scope.resolve_condition(parse_expression(text, {})), bindings);
  }

  const std::vector<Parameter> parameters = {{"m", 0, {parse_cell("64")}},
                                             {"dtype", 1, {parse_cell("f16")}},
                                             {"tile", 2, {parse_cell("(128,256)")}}};
  const Definitions derived = {{"half", {{}, parse_expression("m // 2", {})}}};
  const Definitions helpers = {{"twice", {{"x"}, parse_expression("x + x", {})}}};
  std::vector<Error> warnings;
  Scope scope{"gemm", parameters, derived, helpers, warnings};
  Device device;
  Bindings bindings;
};

}  // namespace

void expressions(const std::string& input) {
  OneCase one;
  unless_refused([&] { return one.value_of(input).text(); });
  unless_refused([&] { return Template(input, {}, one.scope).expand(one.bindings); });
  format_errors(one.warnings);
}

void values(const std::string& input) {
  unless_refused([&] { return parse_range(input); });
  if (const auto ratio = unless_refused([&] { return Ratio::parse(input); })) {
    require(ratio->of(1000) <= 1000, "a share is at most the whole");
    require(Ratio::parse(ratio->text()).of(999'983) == ratio->of(999'983), "a ratio reads back");
  }
  // Failure patterns print values as expressions.
  const auto cell = unless_refused([&] { return parse_cell(input); });
  if (!cell || std::count(input.begin(), input.end(), '(') > 50) return;
  require(OneCase().value_of(cell->value.source()) == cell->value, "a value reads back");
}

void architectures(const std::string& input) {
  unless_refused([&] { return require_capability(input); });
  Device device;
  device.vendor = vendor_of_arch(input);
  device.arch = unless_refused([&] { return device_arch(device.vendor, input); }).value_or("90");
  const auto arch = unless_refused([&] { return Arch(input); });
  if (!arch) return;
  const Arch again(arch->text());
  require(again.text() == arch->text() && again.matches(device) == arch->matches(device),
          "an architecture reads back");
}

void tables(const std::string& input) {
  const std::string text = decode_by_byte_order_mark(input);
  const auto check = [](const std::optional<Table>& table) {
    require(!table || table->cells.empty() || table->cells.size() % table->names.size() == 0,
            "a table has whole rows");
  };
  for (const Strings& names : {Strings(), Strings{"m"}, Strings{"m", "n"}}) {
    check(unless_refused([&] { return parse_csv(text, names); }));
    check(unless_refused([&] { return parse_json_rows(text, names); }));
    check(unless_refused([&] { return parse_json_lines(text, names); }));
  }
}

// What follows a NUL is the content of a generated file.
void manifests(const std::string& input) {
  const size_t end = std::min(input.find('\0'), input.size());
  auto manifest = unless_refused([&] { return parse_manifest(input.substr(0, end), "/top"); });
  if (!manifest) return;
  unless_refused([&] {
    add_generated(*manifest, input.substr(std::min(end + 1, input.size())));
    return true;
  });
  for (const Declaration& declaration : manifest->declarations) {
    require(declaration.directory < manifest->directories.size(), "a call has its directory");
    manifest->is_within(declaration.directory, manifest->directories.size());
    for (const auto& [argument, text] : declaration.evaluated)
      require(argument < declaration.call->arguments.size(), "a value has its argument");
  }
  const std::string text = manifest_to_text(*manifest);
  require(manifest_to_text(parse_manifest(text, std::string(kTreeToken))) == text,
          "a manifest reads back");
}

void listings(const std::string& input) {
  std::set<CaseId> ids;
  for (const ListedCase& listed :
       unless_refused([&] { return parse_gtest_listing(input); }).value_or(Listing())) {
    require(ids.insert(listed.id).second, "a case is listed once");
    // The cache of listings, and the command of a case, separate their fields with NUL.
    require(!has(cat(listed.id, listed.group, join(listed.values, "")), '\0'), "a case has no NUL");
  }
}

// A NUL separates the journals. No fuzzer would guess a hash, so the lines are sealed here.
void results(const std::string& input) {
  FoundJournals found;
  std::map<std::string, Strings> files;
  for (const std::string& text : split(input, '\0')) {
    Strings lines = split(text, '\n');
    const auto header = unless_refused([&] {
      const Json first = Json::parse(lines.empty() ? "" : lines[0]);
      for (size_t at = 0; at < lines.size() && first.find("lane") != nullptr; ++at) {
        const auto members = unless_refused([&] { return Json::parse(lines[at]).object(); });
        if (at != 1 && members && !members->empty())
          lines[at] = sealed_line(*members, first.at("id").string());
      }
      return header_from_line(lines[0]);
    });
    if (!header) continue;
    found.files.push_back({cat(files.size()), *header});
    if (lines.size() > 1) found.files.back().header.roster_hash = roster_hash(trim(lines[1]));
    files[found.files.back().path] = lines;
  }
  if (files.empty()) return;
  JournalReader reader;
  const auto read = [&](const JournalFile& file) {
    return reader.read(file, [&](const auto& take) {
      for (const std::string& line : files.at(file.path)) take(line);
    });
  };
  const auto run = unless_refused([&] { return choose_run(found, {}, std::nullopt, read); });
  const auto merged = run ? unless_refused([&] { return merge_run(*run); }) : std::nullopt;
  const auto groups =
      merged ? unless_refused([&] { return group_failures(*merged); }) : std::nullopt;
  if (!groups) return;
  const VerdictCounts counts = merged->counts();
  require(
      !merged->passes() || std::all_of(counts.begin() + static_cast<int>(FinalVerdict::Repeated),
                                       counts.end(), [](size_t count) { return count == 0; }),
      "a run that passes has no case that is repeated, missing or failed");
  require(!has(merge_text(*merged, *groups, {}, 0), '\x1b'), "a summary is only text");
  Json::parse(merge_json_text(*merged, *groups));
  junit_text(*merged);
  html_text(*merged, *groups);
  require(markdown_text(*merged, *groups).size() < 1U << 20U, "a job's summary has at most 1 MiB");
}

}  // namespace gpu_sharding::fuzz
