#pragma once

#include <map>

#include "base/text.h"

// A run is one or more starts of CTest: one for each shard, and any reruns. Each start writes a
// journal, which users know as a results file. Its first line is a `JournalHeader`, its second is a
// `Roster`, and each further line is an `Attempt`. `docs/results.md` describes the format.
namespace gpu_sharding {

/// What is known of a start of CTest before any case runs.
struct JournalHeader {
  enum class Purpose {
    First,
    RerunShards,  ///< The start replaces earlier starts of its shards.
    RerunCases,   ///< With `--rerun-failed`, it replaces the attempts of the cases that it runs.
  };

  std::string id;  ///< No other start has this id, which begins with the time in milliseconds.
  std::optional<std::string> run;
  std::string host;
  double began = 0;
  Purpose purpose = Purpose::First;
  uint32_t shard_count = 1;
  std::vector<uint32_t> shards;  ///< The shards that the start is to run, counted from 0.
  std::string plan;              ///< The plan's fingerprint.
  /// A fingerprint that is the same for two starts if they expect the same cases of the same
  /// shards. A start that stopped before it had a plan has none.
  std::optional<std::string> selection;
  std::string roster_hash;
  std::string directory;               ///< Where CTest started, relative to the top of the tree.
  std::optional<std::string> filters;  ///< CTest's filter arguments, if they are known.
  /// What else the selection was made from, by a description that is only ever shown to people.
  std::map<std::string, std::string> other_inputs;
  std::string build;  ///< On one host, this changes when the test programs do.
  /// It is the same for copies of the test programs, and empty if none is a target.
  std::string programs;
  std::string wrapper;
  bool repeats = false;  ///< Whether CTest was told to repeat tests.
  Strings alarms;        ///< The messages of the guards that fail.

  /// Returns all that the selection was made from, to say why two differ.
  std::map<std::string, std::string> inputs() const;
};

std::string header_to_line(const JournalHeader& header);
/// Throws if the line is damaged, or of a later version of the format.
JournalHeader header_from_line(std::string_view line);

}  // namespace gpu_sharding
