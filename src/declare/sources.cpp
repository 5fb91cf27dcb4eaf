#include "declare/sources.h"

#include "base/number.h"
#include "base/path.h"
#include "declare/names.h"
#include "declare/options.h"
#include "declare/parameters.h"

namespace gpu_sharding {
namespace {

/// Runs `list`, and turns its error into a failure of this axis alone, so that the other matrices
/// still run.
SourcedAxis try_listing(const Strings& names, const Place& place,
                        const std::function<SourcedAxis()>& list) {
  try {
    return at_place(place, list);
  } catch (const NotBuilt& error) {
    return {{names, {}}, ListingFailure{error, true}};
  } catch (const Error& error) {
    return {{names, {}}, ListingFailure{error, false}};
  }
}

/// Says whether the text is the same for every case. No case exists while listing, so the lister
/// gets only such text.
bool is_constant(const std::string& text) {
  return !contains(text, "{");
}

Strings constant_environment(const std::vector<const Arguments*>& calls) {
  Strings assignments;
  for (const Arguments* call : calls) {
    Strings own = call->all_evaluated("ENVIRONMENT");
    const Strings properties = call->all_evaluated("PROPERTIES");
    for (size_t at = 0; at < properties.size(); at += 2) {
      if (properties[at] != "ENVIRONMENT") continue;
      for (const std::string& assignment : split(properties[at + 1], ';'))
        own.push_back(assignment);
    }
    std::copy_if(own.begin(), own.end(), std::back_inserter(assignments), is_constant);
  }
  return assignments;
}

/// A program may make its cases from the devices that it sees, so it is listed with as many as they
/// will have.
void give_devices_of_cases(Lister& lister, const std::vector<const Arguments*>& calls,
                           const Discovery& discovery) {
  const auto ranks = last_call_with(calls, "RANKS").one("RANKS");
  const auto gpus =
      parse_integer(last_call_with(calls, "GPUS").one("GPUS").value_or(ranks.value_or("1")));
  if (!discovery.limit_devices || gpus.value_or(0) < 1) return;
  discovery.limit_devices(lister, static_cast<size_t>(*gpus),
                          read_archs(last_call_with(calls, "ARCH")).value_or(ArchList()).archs);
}

Cell listed_cell(const std::string& listed, bool is_tuple) {
  if (!is_tuple) return {Value::of_string(listed), listed};
  Value::Items items;
  for (std::string& item : split(listed, kItemSeparator))
    items.push_back(Value::of_string(std::move(item)));
  const Value tuple = Value::of_tuple(std::move(items));
  return {tuple, tuple.text()};
}

}  // namespace

SourcedAxis source_parameters(const Arguments& call, const Manifest& manifest,
                              const Discovery& discovery) {
  const Strings names = parameter_names(call);
  const Directory& directory = manifest.directories[call.declaration().directory];
  if (const auto file = call.one("FILE")) {
    return {at_place(call.place("FILE"), [&] {
      return discovery.read_file(path_from(directory.source_dir, *file), names);
    })};
  }
  if (!discovery.read_rows) return {{names, {}}};
  Lister lister{
      {call.all_evaluated("COMMAND"), {}}, directory.binary_dir, call.declaration().emulator};
  if (const auto& file = call.declaration().target_file) lister.process.command[0] = *file;
  return try_listing(names, call.place("COMMAND"),
                     [&] { return SourcedAxis{discovery.read_rows(lister, names)}; });
}

SourcedAxis source_harness_cases(const Arguments& call, const std::vector<const Arguments*>& calls,
                                 const Manifest& manifest, const Discovery& discovery) {
  call.require_one_of({"TARGET"});
  for (const Arguments* options : calls) {
    if (!has(options->all("PROPERTIES"), "ENVIRONMENT_MODIFICATION")) continue;
    throw Error(options->place("PROPERTIES"),
                "ENVIRONMENT_MODIFICATION would not reach the listing of the cases",
                "use ENVIRONMENT");
  }
  const Harness& harness = *harness_of(call.declaration());
  const Strings& names = harness.traits().parameters;
  const Strings extra = call.all_evaluated("EXTRA_ARGS");
  at_place(call.place("EXTRA_ARGS"), [&] { harness.check_arguments(extra); });
  if (!discovery.list_cases) return {{names, {}}};
  Lister lister{{{call.declaration().target_file.value_or("")}, constant_environment(calls)},
                manifest.directories[call.declaration().directory].binary_dir,
                call.declaration().emulator};
  std::copy_if(extra.begin(), extra.end(), std::back_inserter(lister.process.command), is_constant);
  const Strings working =
      last_call_with(calls, "WORKING_DIRECTORY").all_evaluated("WORKING_DIRECTORY");
  if (!working.empty() && is_constant(working.back()))
    lister.directory = path_from(lister.directory, working.back());
  return try_listing(names, call.place(), [&] {
    give_devices_of_cases(lister, calls, discovery);
    SourcedAxis axis{{names, {}}, {}, discovery.list_cases(harness, lister)};
    for (const ListedCase& listed : axis.cases) {
      for (size_t i = 0; i < names.size(); ++i) {
        const bool is_tuple = has(harness.traits().tuple_parameters, names[i]);
        axis.table.cells.push_back(listed_cell(listed.values[i], is_tuple));
      }
    }
    return axis;
  });
}

void add_harness_cases(Matrix& matrix, const Arguments& call, SourcedAxis axis) {
  const Harness::Traits& traits = harness_of(call.declaration())->traits();
  HarnessCases cases{traits.name, {}};
  Mark disabled;
  disabled.condition.place = call.place();
  disabled.rows = AxisRows{0, {}};
  disabled.skip = Template::literal("disabled in " + traits.title);
  std::map<std::string_view, uint32_t> group_numbers;
  std::vector<uint32_t> groups;
  Strings labels;
  for (ListedCase& listed : axis.cases) {
    labels.push_back(listed.label.empty() ? listed.id : std::move(listed.label));
    cases.ids.push_back(std::move(listed.id));
    groups.push_back(group_numbers.emplace(listed.group, group_numbers.size()).first->second);
    disabled.rows->marked.push_back(listed.disabled);
  }
  add_columns(matrix, {}, std::move(axis.table), call.place());
  matrix.axes.push_back({call.place(), harness_labels(labels), false, std::move(groups)});
  matrix.harness = std::move(cases);
  matrix.marks.push_back(std::move(disabled));
}

}  // namespace gpu_sharding
