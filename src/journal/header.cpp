#include "journal/header.h"

#include <array>

#include "base/error.h"
#include "base/number.h"
#include "base/stored.h"
#include "journal/seal.h"
#include "settings/sharding.h"

namespace gpu_sharding {
namespace {

constexpr std::array<const char*, 3> kPurposes = {"first", "rerun_shards", "rerun_cases"};

// The format keeps these two facts among the inputs.
constexpr const char* kDirectoryInput = "the directory";
constexpr const char* kFiltersInput = "the filters";

uint32_t shard_number(const Json& json, int64_t highest) {
  if (json.integer() < 1 || json.integer() > highest) throw Error(json.dump() + " is no shard");
  return static_cast<uint32_t>(json.integer());
}

/// Version 1 has the lane only in words, such as `2 x NVIDIA A10 (86), 1 x Tesla T4 (75); but ...`.
void read_lane_of_version_1(JournalHeader& header) {
  header.build_name = header.input("the configuration");
  const std::string devices = header.input("the devices");
  if (contains(devices, "; planning for "))
    header.device_kinds = {devices.substr(devices.rfind(" for ") + 5)};
  if (starts_with(devices, "no GPU found")) return;
  for (const std::string& group : split(devices.substr(0, devices.find(';')), ',')) {
    const size_t begin = group.find(" x ") + 3;
    if (contains(group, " x "))
      header.device_kinds.push_back(group.substr(begin, group.rfind(" (") - begin));
  }
  std::sort(header.device_kinds.begin(), header.device_kinds.end());
}

}  // namespace

std::optional<int64_t> order_of_id(std::string_view id) {
  const std::string_view number = id.substr(0, id.find('-'));
  return is_digits(number) && number.size() < 18 ? parse_integer(number) : std::nullopt;
}

Json shards_to_json(const std::vector<uint32_t>& shards) {
  Json::Array json;
  for (const uint32_t shard : shards) json.emplace_back(shard + 1);
  return json;
}

std::vector<uint32_t> shards_from_json(const Json& json, uint32_t count) {
  std::vector<uint32_t> shards;
  for (const Json& shard : json.array()) shards.push_back(shard_number(shard, count) - 1);
  return shards;
}

Json programs_to_json(const Programs& programs) {
  return Json::Object(programs.begin(), programs.end());
}

Programs programs_from_json(const Json* json) {
  Programs programs;
  if (json == nullptr) return programs;
  for (const auto& [name, identity] : json->object()) programs[name] = identity.string();
  return programs;
}

std::map<std::string, std::string> JournalHeader::inputs() const {
  std::map<std::string, std::string> all = other_inputs;
  all.insert({{kDirectoryInput, directory}, {kFiltersInput, filters.value_or("?")}});
  return all;
}

std::string header_to_line(const JournalHeader& header) {
  const auto inputs = header.inputs();
  return sealed_line(
      {{"version", kResultsVersion},
       {"id", header.id},
       {"run", header.run},
       {"host", header.host},
       {"tree", header.tree},
       {"process", header.process},
       {"began", header.began},
       {"purpose", kPurposes[static_cast<size_t>(header.purpose)]},
       {"retry", header.retry},
       {"lane", Json::Object{{"build", header.build_name}, {"devices", header.device_kinds}}},
       {"shard_count", header.shard_count},
       {"shards", shards_to_json(header.shards)},
       {"plan", header.plan},
       {"selection", header.selection.value_or("")},
       {"roster_hash", header.roster_hash},
       {"inputs", Json::Object(inputs.begin(), inputs.end())},
       {"build", header.build},
       {"programs", header.programs},
       {"present_programs", programs_to_json(header.present_programs)},
       {"wrapper", header.wrapper},
       {"memcheck", header.checks_memory},
       {"filters_known", !header.is_open},
       {"repeats", header.repeats},
       {"alarms", header.alarms}},
      header.id);
}

JournalHeader header_from_line(std::string_view line) {
  const Json json = Json::parse(line);
  JournalHeader header;
  if (positive_member(json, "version").value_or(1) == 1 && json.find("lane") == nullptr) {
    header.version = 1;
  } else {
    require_version(json, kResultsVersion);
    require_seal(line, json.at("id").string());
  }
  header.id = json.at("id").string();
  header.run = json.find_string("run");
  header.host = json.at("host").string();
  header.began = json.at("began").number();
  const auto* purpose = std::find(kPurposes.begin(), kPurposes.end(), json.at("purpose").string());
  if (purpose == kPurposes.end()) throw Error("unknown purpose " + json.at("purpose").dump());
  header.purpose = static_cast<JournalHeader::Purpose>(purpose - kPurposes.begin());
  header.shard_count = shard_number(json.at("shard_count"), kMostShards);
  header.shards = shards_from_json(json.at("shards"), header.shard_count);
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
  if (header.version == 1) {
    read_lane_of_version_1(header);
    return header;
  }
  header.process = json.at("process").string();
  header.tree = json.at("tree").string();
  if (const Json* retry = json.find("retry")) header.retry = retry->integer();
  header.build_name = json.at("lane").at("build").string();
  header.device_kinds = json.at("lane").at("devices").strings();
  if (const Json* memcheck = json.find("memcheck")) header.checks_memory = memcheck->boolean();
  header.is_open = !header.filters;
  header.present_programs = programs_from_json(json.find("present_programs"));
  return header;
}

}  // namespace gpu_sharding
