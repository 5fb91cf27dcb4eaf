#include "device/datasheet.h"

#include <set>

#include "base/error.h"
#include "base/stored.h"
#include "base/suggest.h"
#include "device/arch.h"
#include "device/profile.h"

namespace gpu_sharding {
namespace {

constexpr int64_t kDatasheetsVersion = 1;

/// An unknown member is no error, because a later release, or another tool, may have added it.
std::vector<Error> unknown_member_warnings(const Json& entry, const std::string& device) {
  static const Strings known = split(
      "name aliases arch dram_gb dram_bw_gbs sm_count clock_mhz memory_clock_mhz tops sparse_tops "
      "devices_per_card source note",
      ' ');
  std::vector<Error> warnings;
  for (const auto& [key, value] : entry.object()) {
    if (has(known, key)) continue;
    warnings.emplace_back(cat("the unknown member ", quote(key), " of ", device, " is ignored"),
                          suggest(key, known, "an entry can have"));
  }
  return warnings;
}

Datasheet read_datasheet(const Json& entry) {
  Datasheet sheet;
  sheet.name = trim(entry.at("name").string());
  sheet.warnings = unknown_member_warnings(entry, sheet.name);
  if (const Json* aliases = entry.find("aliases")) {
    for (const Json& alias : aliases->array()) sheet.aliases.emplace_back(trim(alias.string()));
  }
  const std::string arch = arch_text(entry.at("arch"));
  sheet.vendor = vendor_of_arch(arch);
  sheet.arch = device_arch(sheet.vendor, arch);
  sheet.dram_gb = positive_member(entry, "dram_gb");
  sheet.dram_bw_gbs = positive_member(entry, "dram_bw_gbs");
  sheet.sm_count = positive_member(entry, "sm_count");
  if (const auto mhz = positive_member(entry, "clock_mhz")) sheet.clock_hz = *mhz * 1e6;
  if (const auto mhz = positive_member(entry, "memory_clock_mhz"))
    sheet.memory_clock_hz = *mhz * 1e6;
  sheet.tops = rates_member(entry, "tops");
  sheet.sparse_tops = rates_member(entry, "sparse_tops");
  for (const auto& [dtype, rate] : sheet.tops) {
    // A rate this high was most likely written in operations a second.
    if (rate > 1e7)
      throw Error(cat("the rate of ", dtype, " is too high"),
                  "rates are in 10^12 operations a second");
  }
  const double devices = positive_member(entry, "devices_per_card").value_or(1);
  sheet.devices_per_card = static_cast<int64_t>(std::clamp(devices, 1.0, 64.0));
  if (const Json* source = entry.find("source")) sheet.source = source->string();
  if (const Json* note = entry.find("note")) sheet.note = note->string();
  return sheet;
}

Json whole(const std::optional<double>& number) {
  return number ? Json(static_cast<int64_t>(*number)) : Json();
}

}  // namespace

Datasheets parse_datasheets(std::string_view text) {
  const Json json = Json::parse(text);
  require_version(json, kDatasheetsVersion);
  Datasheets sheets;
  for (const Json& entry : json.at("devices").array()) {
    try {
      sheets.push_back(read_datasheet(entry));
    } catch (Error& error) {
      error.message = cat("device ", sheets.size() + 1, ": ", error.message);
      throw;
    }
  }
  return sheets;
}

const Datasheet* find_datasheet(const Datasheets& sheets, std::string_view name) {
  const auto is_it = [wanted = lower(trim(name))](const std::string& known) {
    return lower(known) == wanted;
  };
  for (const Datasheet& sheet : sheets) {
    if (is_it(sheet.name) || has_any(sheet.aliases, is_it)) return &sheet;
  }
  return nullptr;
}

const Datasheet& require_datasheet(const Datasheets& sheets, std::string_view name) {
  if (const Datasheet* sheet = find_datasheet(sheets, name)) return *sheet;
  Strings known;
  for (const Datasheet& sheet : sheets) {
    known.insert(known.end(), sheet.aliases.begin(), sheet.aliases.end());
    known.push_back(sheet.name);
  }
  // `closest` prefers the first of equally near names, so those that start with the typed text go
  // first.
  put_first(known, [&](const std::string& candidate) {
    return starts_with(lower(candidate), lower(name));
  });
  throw Error(
      cat("unknown device ", quote(name)),
      cat(offer_guess(closest(name, known)),
          "'gpu-sharding spec' lists the devices, and GPU_SHARDING_DATASHEETS adds others"));
}

Strings short_names(const Strings& models) {
  static const Datasheets sheets = built_in_datasheets();
  std::set<std::string> names;
  for (const std::string& model : models) {
    const Datasheet* sheet = find_datasheet(sheets, model);
    names.insert(sheet == nullptr || sheet->aliases.empty() ? model : sheet->aliases[0]);
  }
  return {names.begin(), names.end()};
}

Datasheet at_clocks(Datasheet sheet, std::optional<double> clock_hz,
                    std::optional<double> memory_clock_hz) {
  if (clock_hz && sheet.clock_hz) {
    for (Rates* rates : {&sheet.tops, &sheet.sparse_tops}) {
      for (auto& [dtype, rate] : *rates) rate *= *clock_hz / *sheet.clock_hz;
    }
  }
  if (memory_clock_hz && sheet.memory_clock_hz && sheet.dram_bw_gbs) {
    *sheet.dram_bw_gbs *= *memory_clock_hz / *sheet.memory_clock_hz;
  }
  if (clock_hz) sheet.clock_hz = clock_hz;
  if (memory_clock_hz) sheet.memory_clock_hz = memory_clock_hz;
  return sheet;
}

Json datasheet_to_json(const Datasheet& sheet) {
  return Json::Object{{"name", sheet.name},
                      {"aliases", sheet.aliases},
                      {"vendor", vendor_name(sheet.vendor)},
                      {"arch", sheet.arch},
                      {"dram_gb", sheet.dram_gb},
                      {"dram_bw_gbs", sheet.dram_bw_gbs},
                      {"sm_count", whole(sheet.sm_count)},
                      {"clock_hz", whole(sheet.clock_hz)},
                      {"memory_clock_hz", whole(sheet.memory_clock_hz)},
                      {"tops", rates_to_json(sheet.tops)},
                      {"sparse_tops", rates_to_json(sheet.sparse_tops)},
                      {"devices_per_card", sheet.devices_per_card},
                      {"source", sheet.source},
                      {"note", sheet.note}};
}

}  // namespace gpu_sharding
