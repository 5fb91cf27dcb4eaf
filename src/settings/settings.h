#pragma once

#include <memory>

#include "device/arch.h"
#include "settings/kept_picks.h"
#include "settings/levels.h"
#include "settings/sharding.h"
#include "settings/timings.h"

namespace gpu_sharding {

enum class LargeCases { Exclude, Only, Include };
enum class IfEmpty { Fail, Skip };

constexpr int64_t kMostRetries = 100;

/// The values of the `GPU_SHARDING_*` settings. `settings/table.h` says how each is read.
struct Settings {
  Strings levels = {"L0", "L1", "L2"};
  std::optional<size_t> level;
  Sharding sharding;
  int64_t seed = 0;
  int64_t round = 0;
  std::optional<std::string> timings_file;
  std::shared_ptr<const TimingsByKind> all_timings;  ///< That file's content, once it is read.
  std::shared_ptr<const Timings> timings;            ///< A plan sets this, for its own machine.
  std::optional<std::string> keep_file;
  std::shared_ptr<const KeptPicks> kept;  ///< That file's picks, once it has been read.
  std::string results;
  std::optional<std::string> run;
  bool rerun = false;
  bool resume = false;
  std::optional<std::string> build;
  std::optional<Capability> runtime_sm;
  std::optional<int64_t> target_cc;
  std::optional<std::string> device;
  std::optional<std::string> datasheets;
  Strings wrapper;
  LargeCases large = LargeCases::Exclude;
  std::optional<bool> deselect;  ///< If it is not set, the number of cases decides.
  IfEmpty if_empty = IfEmpty::Fail;
  std::optional<size_t> batch;
  std::optional<std::string> where;
  std::optional<double> budget;  ///< It is in seconds.
  Strings reuse;                 ///< Folders or files of results, as they were typed.
  std::optional<size_t> retries;
  /// If it is not set, the probe checks the devices that it found. If it is empty, nothing does.
  std::optional<Strings> health_check;
  /// The file by which runs on one machine take turns on a probed GPU, unless that is turned off.
  std::optional<std::string> lease_file = "/tmp/gpu-sharding-leases";
  double timeout_scale = 1;
  double probe_timeout = 30;
  double list_timeout = 60;

  // These come from the surroundings, and not from a setting.
  std::optional<int64_t> retry;  ///< Which retry the CI service says that this job is, from 1.
  bool in_ci = false;
  std::string configuration;            ///< What `CONFIGURATIONS` is compared with.
  bool is_configuration_given = false;  ///< It comes from `-C`, and is not only the build's own.
};

}  // namespace gpu_sharding
