#include "launch/pinning.h"

#include "os/environment.h"

namespace gpu_sharding {
namespace {

struct Library {
  Strings prefixes;  ///< The names of its variables start with one of these.
  Strings assignments;
};

/// MPICH's Hydra pins nothing by default, and Slurm gives each step cores of its own.
std::vector<Library> libraries_that_pin() {
  return {
      {{"OMPI_MCA_", "PRTE_MCA_"},
       {"OMPI_MCA_hwloc_base_binding_policy=none", "PRTE_MCA_hwloc_default_binding_policy=none"}},
      {{"I_MPI_"}, {"I_MPI_PIN=0"}},
      {{"MV2_", "MVP_"}, {"MV2_ENABLE_AFFINITY=0", "MVP_ENABLE_AFFINITY=0"}}};
}

/// Says whether a value of `--map-by` names hardware, to which the ranks are then bound.
bool maps_to_hardware(const std::string& policy) {
  const Strings parts = split(lower(policy), ':');
  const Strings others = split("slot node ppr span hwtcpus corecpus", ' ');
  return has_any(parts, [&](const std::string& part) {
    return !part.empty() && !is_digits(part) && !has(others, part) &&
           !ends_with(part, "oversubscribe");
  });
}

/// Says whether a flag or a variable of any library places ranks. It goes by parts of the name,
/// because each library has many spellings. Without an `=`, the value is `next`.
bool places_ranks(const std::string& setting, const std::string& next) {
  const size_t equals = setting.find('=');
  const std::string name = replace_all(lower(setting.substr(0, equals)), "-", "_");
  const auto mentions = [&](const char* parts) {
    const Strings each = split(parts, ' ');
    return has_any(each, [&](auto& part) { return contains(name, part); });
  };
  const std::string value = equals == std::string::npos ? next : setting.substr(equals + 1);
  // Open MPI 5 ignores its predecessor's variable, so `none` there must not keep its own from it.
  if (value == "none" || mentions("report show mem_bind membind")) return false;
  if (mentions("map_by mapby mapping_policy")) return maps_to_hardware(value);
  return name == "_rf" || name == "__rf" ||
         mentions(
             "bind mpi_pin affinity rankfile rank_file cpu_list cpu_set slot_list cpu_mapping "
             "cpus_per persocket");
}

bool flags_place_ranks(const Strings& flags) {
  for (size_t at = 0; at < flags.size(); ++at) {
    const std::string before = at > 0 && starts_with(flags[at - 1], "-") ? flags[at - 1] : "";
    const bool is_setting = starts_with(flags[at], "-") || ends_with(before, "mca") ||
                            ends_with(before, "env") || before == "-x";
    if (is_setting && places_ranks(flags[at], at + 1 < flags.size() ? flags[at + 1] : ""))
      return true;
  }
  return false;
}

}  // namespace

Strings against_pinning(const Strings& flags, const Strings& environment) {
  if (flags_place_ranks(flags)) return {};
  Strings assignments;
  for (const Library& library : libraries_that_pin()) {
    const auto is_choice = [&](const std::string& variable) {
      return has_any(library.prefixes,
                     [&](const std::string& prefix) { return starts_with(variable, prefix); }) &&
             places_ranks(variable, "");
    };
    if (!has_any(environment, is_choice))
      assignments.insert(assignments.end(), library.assignments.begin(), library.assignments.end());
  }
  return assignments;
}

Strings against_pinning_here(const Strings& flags, const Strings& changes) {
  Strings environment = changes;
  for (const std::string& name : os::variable_names())
    environment.push_back(cat(name, "=", os::variable(name).value_or("")));
  return against_pinning(flags, environment);
}

Strings against_pinning_in(const Process& process) {
  const Strings& words = process.command;
  const auto starter = std::find_if(words.begin(), words.end(), [](std::string_view word) {
    word.remove_prefix(word.rfind('/') + 1);
    word = word.substr(0, word.find('.'));
    return word == "mpiexec" || word == "mpirun" || word == "oshrun";
  });
  if (starter == words.end()) return {};
  // The words before it may be those of `env`.
  Strings changes = process.environment;
  changes.insert(changes.end(), words.begin(), starter);
  return against_pinning_here({starter + 1, words.end()}, changes);
}

}  // namespace gpu_sharding
