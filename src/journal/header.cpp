#include "journal/header.h"

#include <array>

#include "base/error.h"
#include "base/stored.h"
#include "settings/sharding.h"

namespace gpu_sharding {
namespace {

constexpr int64_t kResultsVersion = 1;
constexpr std::array<const char*, 3> kPurposes = {"first", "rerun_shards", "rerun_cases"};

// Version 1 keeps these two facts among the inputs.
constexpr const char* kDirectoryInput = "the directory";
constexpr const char* kFiltersInput = "the filters";

uint32_t shard_number(const Json& json, int64_t highest) {
  if (json.integer() < 1 || json.integer() > highest) throw Error(json.dump() + " is no shard");
  return static_cast<uint32_t>(json.integer());
}

}  // namespace

std::map<std::string, std::string> JournalHeader::inputs() const {
  std::map<std::string, std::string> all = other_inputs;
  if (selection) all.insert({{kDirectoryInput, directory}, {kFiltersInput, filters.value_or("?")}});
  return all;
}

std::string header_to_line(const JournalHeader& header) {
  const auto inputs = header.inputs();
  Json::Array shards;
  for (const uint32_t shard : header.shards) shards.emplace_back(shard + 1);
  const Json json = Json::Object{{"version", kResultsVersion},
                                 {"id", header.id},
                                 {"run", header.run},
                                 {"host", header.host},
                                 {"began", header.began},
                                 {"purpose", kPurposes[static_cast<size_t>(header.purpose)]},
                                 {"shard_count", header.shard_count},
                                 {"shards", shards},
                                 {"plan", header.plan},
                                 {"selection", header.selection.value_or("")},
                                 {"roster_hash", header.roster_hash},
                                 {"inputs", Json::Object(inputs.begin(), inputs.end())},
                                 {"build", header.build},
                                 {"programs", header.programs},
                                 {"wrapper", header.wrapper},
                                 {"filters_known", header.filters || !header.selection},
                                 {"repeats", header.repeats},
                                 {"alarms", header.alarms}};
  return json.dump() + "\n";
}

JournalHeader header_from_line(std::string_view line) {
  const Json json = Json::parse(line);
  require_version(json, kResultsVersion);
  JournalHeader header;
  header.id = json.at("id").string();
  header.run = json.find_string("run");
  header.host = json.at("host").string();
  header.began = json.at("began").number();
  const auto* purpose = std::find(kPurposes.begin(), kPurposes.end(), json.at("purpose").string());
  if (purpose == kPurposes.end()) throw Error("unknown purpose " + json.at("purpose").dump());
  header.purpose = static_cast<JournalHeader::Purpose>(purpose - kPurposes.begin());
  header.shard_count = shard_number(json.at("shard_count"), kMostShards);
  for (const Json& shard : json.at("shards").array())
    header.shards.push_back(shard_number(shard, header.shard_count) - 1);
  header.plan = json.at("plan").string();
  if (const std::string& text = json.at("selection").string(); !text.empty())
    header.selection = text;
  header.roster_hash = json.at("roster_hash").string();
  for (const auto& [name, text] : json.at("inputs").object())
    header.other_inputs[name] = text.string();
  header.directory = header.other_inputs[kDirectoryInput];
  if (json.at("filters_known").boolean()) header.filters = header.other_inputs[kFiltersInput];
  for (const char* name : {kDirectoryInput, kFiltersInput}) header.other_inputs.erase(name);
  header.build = json.at("build").string();
  header.programs = json.at("programs").string();
  header.wrapper = json.at("wrapper").string();
  header.repeats = json.at("repeats").boolean();
  header.alarms = json.at("alarms").strings();
  return header;
}

}  // namespace gpu_sharding
