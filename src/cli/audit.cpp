#include "report/audit.h"

#include "cli/planning_flags.h"
#include "cli/terminal.h"
#include "project/audit.h"
#include "report/diagnostic.h"

namespace gpu_sharding {
namespace {

void print_changes(const Plan& plan, const FlagValues& values) {
  const Changes changes = changes_since_file(values.text("--against"), plan, style_for());
  os::print_error(changes.caveat);
  os::print(values.has("--json")
                ? Json(Json::Object{{"version", 1}, {"levels", changes.json}}).pretty()
                : changes.text);
}

int audit_tree(const FlagValues& values) {
  TreeLocation location = locate_tree(values.find("--test-dir"));
  const std::vector<Settings> settings =
      audited_settings(location.manifest, overrides_from(values), values.all("--device"));
  if (values.has("--against") && settings.size() > 1)
    throw Error("--against takes one --device", "use the one that the list was saved for");
  if (values.has("--against") && values.has("--strict"))
    throw Error("--against has no findings for --strict to fail on", "run the two separately");
  const PlannedTree tree(std::move(location), settings[0]);
  if (tree.plan().machine.devices.empty())
    throw Error(tree.plan().machine.description(),
                "name the devices, as in --device A100 --device H100");
  os::print_error(format_errors(tree.listing_failures()));
  if (!tree.listing_failures().empty()) return 1;
  if (values.has("--against")) {
    print_changes(tree.plan(), values);
    return 0;
  }

  std::vector<Plan> plans = {tree.plan()};
  for (size_t i = 1; i < settings.size(); ++i) plans.push_back(tree.plan_with(settings[i]));
  list_alike(plans);
  const AuditReport report = audit_report(plans, style_for());
  const Json json =
      Json::Object{{"version", 1}, {"findings", report.findings}, {"matrices", report.matrices}};
  os::print(values.has("--json") ? json.pretty() : report.text);
  return values.has("--strict") && report.findings > 0 ? 1 : 0;
}

}  // namespace

Verb audit_verb() {
  std::vector<Flag> flags = {
      {"--device", "DEVICE...",
       "A machine that runs the tests: a name or a saved profile. Repeat it",
       Flag::Occurs::Repeatedly},
      {"--against", "FILE", "Instead, compare with what 'list --json' printed before a change"},
      {"--strict", "", "Exit with 1 if there is a finding"}};
  for (const Flag& flag : planning_flags({"--device", "--shard", "--deselect-not-run"}))
    flags.push_back(flag);
  return {"audit", "Show the cases and values that never run, and the rules that never hold", flags,
          audit_tree};
}

}  // namespace gpu_sharding
