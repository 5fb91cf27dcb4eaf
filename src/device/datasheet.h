#pragma once

#include "base/json.h"
#include "device/device.h"

namespace gpu_sharding {

/// What a vendor publishes about a card. Gigabytes are decimal, and rates are in 10^12 a second.
struct Datasheet {
  std::string name;
  Strings aliases;
  Vendor vendor = Vendor::Nvidia;
  std::string arch;
  std::optional<double> dram_gb;
  std::optional<double> dram_bw_gbs;
  std::optional<double> sm_count;
  std::optional<double> clock_hz;
  std::optional<double> memory_clock_hz;
  Rates tops;
  Rates sparse_tops;
  int64_t devices_per_card = 1;
  std::optional<std::string> source;
  std::optional<std::string> note;
  std::vector<Error> warnings;  ///< There is one for each member of its entry that was ignored.
};
using Datasheets = std::vector<Datasheet>;

/// Reads the format of `datasheets.json`.
Datasheets parse_datasheets(std::string_view text);
Datasheets built_in_datasheets();

/// Returns the first datasheet with exactly this name or alias, or null. Letter case and spaces
/// around the name are ignored. Part of a name never matches, because an A10 is not an A100.
const Datasheet* find_datasheet(const Datasheets& sheets, std::string_view name);
/// Does the same, but throws with a suggestion if there is none.
const Datasheet& require_datasheet(const Datasheets& sheets, std::string_view name);

/// Returns the short name of each of these models once, in order: `H100` for `NVIDIA H100 80GB
/// HBM3`. A model without a built-in datasheet keeps its name.
Strings short_names(const Strings& models);

/// Returns the datasheet with its rates scaled by the core clock, and its bandwidth by the memory
/// clock. Where the nominal or the measured clock is unknown, the figure stays as published.
Datasheet at_clocks(Datasheet sheet, std::optional<double> clock_hz,
                    std::optional<double> memory_clock_hz);

Json datasheet_to_json(const Datasheet& sheet);

}  // namespace gpu_sharding
