#include "probe/detect.h"

#include "base/error.h"
#include "device/profile.h"
#include "os/environment.h"
#include "os/files.h"
#include "os/process.h"

namespace gpu_sharding {
namespace {

struct Query {
  Vendor vendor;
  Strings environment = {};
};

Problem problem_of_failed_probe(Vendor vendor, const os::Ending& ending,
                                const std::string& output) {
  const std::string probe = cat("the ", vendor_name(vendor), " probe ", os::describe(ending));
  if (std::holds_alternative<os::TimedOut>(ending)) {
    return {vendor, Cause::Hang,
            probe + ": the driver hangs, or needs a longer GPU_SHARDING_PROBE_TIMEOUT"};
  }
  const std::string said = replace_all(trim(output.substr(0, 300)), "\n", " ");
  return {
      vendor, Cause::Crash,
      cat(probe, std::holds_alternative<os::NotStarted>(ending) ? "" : ": it crashed in the driver",
          said.empty() ? "" : cat(" (", said, ")"))};
}

Profile read_answer(Vendor vendor, const std::string& file, const os::Ending& ending,
                    const std::string& output) {
  const auto text = os::read_file_if_readable(file);
  Profile profile;
  try {
    if (text) profile = profile_from_json(Json::parse(*text));
  } catch (const Error& error) {
    profile.problems.push_back(
        {vendor, Cause::DriverError, "the driver's answer is wrong: " + error.message});
  }
  if (!text || !os::exited_with(ending, 0))
    profile.problems.push_back(problem_of_failed_probe(vendor, ending, output));
  return profile;
}

class Prober {
 public:
  Prober(std::string program, double timeout) : program_(std::move(program)), timeout_(timeout) {}

  std::vector<Profile> ask(const std::vector<Query>& queries) const {
    const os::TemporaryFolder folder;
    std::vector<os::Command> commands;
    for (const Query& query : queries) {
      commands.push_back(
          {{program_, vendor_name(query.vendor), cat(folder.path(), "/", commands.size())},
           query.environment});
    }
    Strings outputs(queries.size());
    const auto endings = os::run_together(
        commands, {timeout_, [&](size_t i, std::string_view piece) { outputs[i] += piece; }});
    std::vector<Profile> answers;
    for (size_t i = 0; i < queries.size(); ++i) {
      answers.push_back(
          read_answer(queries[i].vendor, commands[i].arguments.back(), endings[i], outputs[i]));
    }
    return answers;
  }

  /// Probes each device in a process of its own, because one process may see only one MIG instance,
  /// and then sees no whole card. Returns `first` if that finds fewer devices.
  Profile with_every_mig_instance(const Profile& first) const {
    const auto inherited = os::variable("CUDA_VISIBLE_DEVICES");
    Strings entries = inherited ? split(*inherited, ',') : first.whole_cards;
    if (!inherited)
      entries.insert(entries.end(), first.mig_instances.begin(), first.mig_instances.end());
    for (const Device& device : first.devices) {
      if (!inherited && device.uuid && !has(entries, *device.uuid)) entries.push_back(*device.uuid);
    }
    std::vector<Query> queries;
    for (const std::string& entry : entries)
      queries.push_back({Vendor::Nvidia, {"CUDA_VISIBLE_DEVICES=" + entry}});
    std::vector<Profile> answers = ask(queries);
    for (size_t i = 0; i < answers.size(); ++i) {
      for (Device& device : answers[i].devices)
        device.id = inherited ? cat(i) : id_for_uuid(entries[i]);
    }
    const Profile all = merged(answers);
    return all.devices.size() < first.devices.size() ? first : all;
  }

  static Profile merged(const std::vector<Profile>& answers) {
    Profile all;
    for (const Profile& answer : answers) {
      all.devices.insert(all.devices.end(), answer.devices.begin(), answer.devices.end());
      all.problems.insert(all.problems.end(), answer.problems.begin(), answer.problems.end());
    }
    return all;
  }

 private:
  std::string program_;
  double timeout_;
};

}  // namespace

Profile detect_devices(const std::string& probe_program, double timeout_seconds) {
  const Prober prober(probe_program, timeout_seconds);
  std::vector<Profile> answers = prober.ask({{Vendor::Nvidia}, {Vendor::Amd}, {Vendor::Ascend}});
  Profile& nvidia = answers.front();
  if (has_any(nvidia.devices, [](const Device& d) { return d.mig; })) {
    nvidia = prober.with_every_mig_instance(nvidia);
  }
  return Prober::merged(answers);
}

}  // namespace gpu_sharding
