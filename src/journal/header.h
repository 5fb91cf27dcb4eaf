#pragma once

#include "base/json.h"
#include "journal/identity.h"

// A run is one or more starts of CTest: one for each shard, and any reruns. Each start writes a
// journal, which users know as a results file. Its first line is a `JournalHeader`, its second is a
// `Roster`, and each further line is a `Record`. `docs/results.md` describes the format.
namespace gpu_sharding {

constexpr int64_t kResultsVersion = 2;

/// What is known of a start of CTest before any case runs.
struct JournalHeader {
  enum class Purpose {
    First,
    RerunShards,  ///< The start replaces earlier starts of its shards.
    RerunCases,   ///< With `--rerun-failed`, it replaces the attempts of the cases that it runs.
  };

  /// The format of the file that it was read from. Only the latest is written.
  int64_t version = kResultsVersion;
  /// No other start has this id. It begins with a number that puts the starts in order: the time in
  /// milliseconds, or more if the folder had a later one.
  std::string id;
  std::optional<std::string> run;
  std::string host;
  std::string tree;  ///< A digest of the tree's path.
  /// It tells the host's processes apart. A dashboard script or an outer tree makes several starts
  /// in one.
  std::string process;
  double began = 0;
  Purpose purpose = Purpose::First;
  /// If only the CI service has declared the rerun, this says which of its retries that is, from 1.
  std::optional<int64_t> retry;
  // These two make the start's lane.
  std::string build_name;
  Strings device_kinds;  ///< They are sorted, and each kind is there once.
  uint32_t shard_count = 1;
  std::vector<uint32_t> shards;  ///< The shards that the start is to run, counted from 0.
  std::string plan;              ///< The plan's fingerprint.
  /// A fingerprint that is the same for two starts if they expect the same cases of the same
  /// shards. A start that stopped before it had a plan has none.
  std::optional<std::string> selection;
  std::string roster_hash;
  std::string directory;               ///< Where CTest started, relative to the top of the tree.
  std::optional<std::string> filters;  ///< The arguments that select tests, as they were typed.
  /// CTest could not be asked what it selects. The roster then has every case that it might, and
  /// the start's `Closing` says which it did.
  bool is_open = false;
  /// What else the selection was made from, by a description that is only ever shown to people.
  std::map<std::string, std::string> other_inputs;
  std::string build;  ///< On one host, this changes when the test programs do.
  /// It is the same for copies of the test programs, and empty if none is a target.
  std::string programs;
  /// For `--rerun-failed`, the identities that the programs of the run have by now.
  Programs present_programs;
  std::string wrapper;
  bool checks_memory = false;  ///< It is a start of `ctest -T memcheck`.
  bool repeats = false;        ///< Whether CTest may run a test more than once.
  Strings alarms;              ///< Why cases that were asked for cannot run.

  /// Returns all that the selection was made from, to say why two differ.
  std::map<std::string, std::string> inputs() const;
  /// Returns one of `other_inputs`, or empty text if the start lacks it.
  std::string input(const std::string& name) const {
    const auto found = other_inputs.find(name);
    return found == other_inputs.end() ? "" : found->second;
  }
  bool reruns_cases() const { return purpose == Purpose::RerunCases; }
  bool shares_a_shard(const JournalHeader& other) const {
    return std::find_first_of(shards.begin(), shards.end(), other.shards.begin(),
                              other.shards.end()) != shards.end();
  }
  /// Says whether both starts were in the same tree on the same host.
  bool has_place_of(const JournalHeader& other) const {
    return host == other.host && tree == other.tree;
  }
  bool has_process_of(const JournalHeader& other) const {
    return !process.empty() && process == other.process && host == other.host;
  }
};

/// Returns the number at the start of an id, or of a journal's file name.
std::optional<int64_t> order_of_id(std::string_view id);

/// Shards are stored counted from 1.
Json shards_to_json(const std::vector<uint32_t>& shards);
std::vector<uint32_t> shards_from_json(const Json& json, uint32_t count);

Json programs_to_json(const Programs& programs);
/// Returns none for null.
Programs programs_from_json(const Json* json);

std::string header_to_line(const JournalHeader& header);
/// Throws if the line is damaged, or of a later version of the format.
JournalHeader header_from_line(std::string_view line);

}  // namespace gpu_sharding
