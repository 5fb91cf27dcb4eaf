#include "ctest/batches.h"

#include "base/number.h"
#include "ctest/time_limits.h"
#include "job/arguments.h"
#include "job/job_list.h"

namespace gpu_sharding {
namespace {

/// The launcher holds all the jobs of a list, and CTest all of a test's output.
constexpr size_t kMostJobsInTest = 10'000;

void add_to_key(std::string& key, const Strings& words) {
  for (const std::string& word : words) key.append(word.c_str(), word.size() + 1);
  key += '\1';
}

/// Returns what the cases of any one test have in common.
std::string test_key(uint32_t matrix, const Job& job, const Test& test) {
  std::string key = cat(matrix, " ", job.retries > 0 || !job.on_timeout.empty() ? "+" : "");
  add_to_key(key, test.labels);
  for (const auto& [property, value] : test.properties) add_to_key(key, {property, value});
  if (job.devices) add_to_key(key, job.devices->given_ids);
  if (job.devices) key += cat(job.devices->percent);
  return key;
}

/// Adds what the cases of one process have in common.
void add_process_key(std::string& key, Job& job) {
  if (job.harness) {
    const std::string name = std::exchange(job.name, "");
    const auto id = std::exchange(job.case_id, std::nullopt);
    add_to_key(key, job_to_arguments(job));
    std::tie(job.name, job.case_id) = std::pair(name, id);
    return;
  }
  const auto& [command, environment] = job.processes[0];
  add_to_key(key, {command.begin(),
                   command.end() - static_cast<std::ptrdiff_t>(job.worker_arguments.value())});
  add_to_key(key, environment);
  add_to_key(key, job.fail_expressions);
  add_to_key(key, {job.directory, job.fail_match.value_or(""), job.skip_match.value_or("")});
}

}  // namespace

Batcher::Batcher(const Plan& plan, const CTestRun& run, size_t cases) : plan_(plan), run_(run) {
  constexpr size_t kTestsOfBigRun = 2000;
  if (cases <= kMostTests) return;
  // Steps of ten keep the tests' names the same for most filters.
  for (fewest_in_test_ = 100; cases / fewest_in_test_ > kTestsOfBigRun;) fewest_in_test_ *= 10;
}

Batcher::Group& Batcher::group_for(uint32_t matrix, Job& job, Test& test, size_t most,
                                   bool may_pack) {
  constexpr size_t kMostGroupsOfBigRun = 2000;
  if (most == 1 && !may_pack)
    return groups_.emplace_back(Group{std::move(job), std::move(test), matrix});
  std::string key = test_key(matrix, job, test);
  const size_t size_for_any_job = key.size();
  if (most > 1) add_process_key(key, job);
  auto found = open_.find(key);
  if (found == open_.end() && may_pack && open_.size() > kMostGroupsOfBigRun) {
    // The cases are too unlike to share processes.
    key.resize(size_for_any_job);
    found = open_.find(key);
    most = 1;
  }
  if (found != open_.end()) return *found->second;
  Group& group = groups_.emplace_back(Group{job, std::move(test), matrix, most});
  if (most < fewest_in_test_ && may_pack) {
    group.most = (fewest_in_test_ + most - 1) / most * most;
    if (job.harness && most > 1) group.job.most_in_process = most;
  }
  if (!job.harness || most == 1) {
    group.job.timeout = limit_in_batch(job, run_);
    group.model = job_to_arguments(group.job);
    group.most = std::min(group.most, kMostJobsInTest);
  }
  open_.emplace(std::move(key), &group);
  return group;
}

void Batcher::add(uint32_t matrix, Job job, Test test, Entry entry, size_t most, bool stays_alone) {
  Member member{entry, static_cast<float>(limit_in_batch(job, run_)), job.timeout.has_value()};
  Group& group = group_for(matrix, job, test, most, fewest_in_test_ > 1 && !stays_alone);
  if (!group.model.empty()) {
    job.timeout = limit_in_batch(job, run_);
    member.text_begin = group.jobs.size();
    append_list_entry(group.jobs, job_to_arguments(job), group.model);
    member.text_size = group.jobs.size() - member.text_begin;
  }
  group.members.push_back(member);
}

const CasePlan& Batcher::plan_of(const Group& group, const Member& member) const {
  return plan_.matrices[group.matrix].cases[member.number];
}

/// Returns how many of the group's tests the devices can take side by side.
size_t Batcher::devices_for(const Group& group) const {
  const auto& request = group.job.devices;
  if (!request || !request->given_ids.empty()) return 1;
  return plan_.machine.groups[plan_of(group, group.members[0]).group].ids.size() / request->count;
}

// A batch's name must be the same when CTest lists it and when it is asked for by that name. So
// the cut does not follow the labels that this CTest selects, but suits each level of each shard.
void Batcher::count_batches() {
  // A level or all of them, a shard, a group of devices, and how many tests those take at once.
  using Contest = std::tuple<size_t, uint32_t, uint8_t, size_t>;
  std::map<Contest, std::vector<Load*>> contests;
  const size_t levels = plan_.settings.levels.size();
  for (Group& group : groups_) {
    if (group.members.empty()) continue;
    const size_t cases = group.members.size();
    group.load = {0, cases, (cases + group.most - 1) / group.most};
    for (const Member& member : group.members) group.load.cost += plan_of(group, member).cost;
    const CasePlan& planned = plan_of(group, group.members[0]);
    if (devices_for(group) < 2 ||
        (run_.invocation.name_pattern && !group.members[0].passes_filters &&
         !run_.invocation.may_name_batch()))
      continue;
    for (size_t level = 0; level <= levels; ++level) {
      if (level == levels || (planned.levels & level_bit(level)) != 0)
        contests[{level, planned.shard, planned.group, devices_for(group)}].push_back(&group.load);
    }
  }
  for (const auto& [contest, loads] : contests) spread_over_devices(loads, std::get<3>(contest));
}

std::vector<Batcher::Members> Batcher::cut(const Group& group) const {
  const size_t cases = group.members.size();
  const size_t batches = group.load.batches;
  std::vector<float> costs;
  for (const Member& member : group.members) costs.push_back(plan_of(group, member).cost);
  Cut cut;
  if (devices_for(group) < 2) {
    cut = cut_in_order(cases, group.most);
  } else if (!std::equal(costs.begin() + 1, costs.end(), costs.begin())) {
    cut = cut_by_cost(costs, batches, group.most);
  } else if (group.model.empty()) {
    cut = cut_in_order(cases, (cases + batches - 1) / batches);  // A suite's set-up runs least so.
  } else {
    cut = cut_by_dealing(cases, batches);
  }
  std::vector<Members> result(cut.size());
  for (size_t batch = 0; batch < cut.size(); ++batch) {
    for (const uint32_t at : cut[batch]) result[batch].push_back(group.members[at]);
  }
  return result;
}

Batch Batcher::batch_of(const Group& group, const Members& members) const {
  const MatrixPlan& part = plan_.matrices[group.matrix];
  const Matrix& matrix = *part.matrix;
  std::vector<size_t>& sizes = suite_sizes_[group.matrix];
  if (matrix.harness && sizes.empty()) {
    sizes.resize(matrix.axes[0].rows());
    for (const uint32_t suite : matrix.axes[0].groups) ++sizes[suite];
  }
  Batch batch;
  Case current(*part.set, plan_.machine);
  for (const Member& member : members) {
    current.seek(member.number);
    BatchMember& own = batch.emplace_back(BatchMember{current.name()});
    if (!matrix.harness) continue;
    own.id = matrix.harness->ids[current.row(0)];
    own.group_size = sizes[matrix.axes[0].groups[current.row(0)]];
  }
  return batch;
}

Test Batcher::test_of(const Group& group, const Members& members) const {
  Test test = group.test;
  std::string entries;
  double cost = 0;
  double limits = 0;
  for (const Member& member : members) {
    test.members.push_back({group.matrix, member.number});
    entries.append(group.jobs, member.text_begin, member.text_size);
    cost += plan_of(group, member).cost;
    limits += member.limit;
  }
  // CTest starts the costliest tests first, and a batch's name has no history.
  if (members[0].has_cost || (members.size() > 1 && devices_for(group) > 1))
    test.properties["COST"] = format_number(cost);
  Job job = group.job;
  std::optional<std::string> list;
  if (!group.model.empty()) {
    const std::string_view first(entries.data(), members[0].text_size);
    job = std::move(job_list_from_text(job_list_to_text(group.model, first))[0]);
    if (members.size() > 1) list = job_list_to_text(group.model, entries);
    if (!list && !members[0].has_own_limit) job.timeout.reset();
  } else if (members.size() > 1) {
    job.case_id.reset();
  }
  if (!list) limits = limit_in_batch(job, run_) * static_cast<double>(members.size());
  seal_test(test, std::move(job), batch_of(group, members), list, limits, run_);
  return test;
}

Batcher::Members Batcher::passing_of(Members members) {
  const auto fails = [](const Member& member) { return !member.passes_filters; };
  erase_where(members, fails);
  return members;
}

// CTest filters by a batch's name, but the user means its cases. So a batch keeps only the cases
// that get through, and falls apart if its own name then would not. A batch of which none gets
// through stays only if it is asked for by the end of its name, which its first case lacks.
void Batcher::cut_to_names(Filters& filters) {
  std::vector<std::pair<Group*, Members>> batches;
  StandIns stand_ins;
  for (Group& group : groups_) {
    if (group.most == 1) continue;
    for (Members& members : std::exchange(group.batches, {})) {
      const Members passing = passing_of(members);
      const Strings* labels = &group.test.labels;
      stand_ins.push_back(
          {batch_name(batch_of(group, passing.empty() ? members : passing)), labels});
      stand_ins.push_back({batch_of(group, {members[0]})[0].test_name + "~", labels});
      batches.emplace_back(&group, std::move(members));
    }
  }
  const std::vector<bool> answers = filters.let_through(stand_ins);
  auto answer = answers.begin();
  for (const auto& [group, members] : batches) {
    const bool name_passes = *answer++;
    const bool start_passes = *answer++;
    const Members passing = passing_of(members);
    if (passing.empty()) {
      if (name_passes && !start_passes) group->batches.push_back(members);
    } else if (name_passes && !run_.invocation.unites_filters) {
      group->batches.push_back(passing);
    } else {
      for (const Member& member : passing) group->batches.push_back({member});
    }
  }
}

Tests Batcher::finish(Filters& filters) {
  // What `-R` leaves of a group is spread over the devices anew.
  if (filters.read_names() && run_.invocation.name_pattern && !filters.may_name_batch()) {
    for (Group& group : groups_) {
      if (Members passing = passing_of(group.members); !passing.empty())
        group.members = std::move(passing);
    }
  }
  count_batches();
  for (Group& group : groups_) {
    if (!group.members.empty()) group.batches = cut(group);
  }
  if (filters.read_names()) cut_to_names(filters);
  Tests tests;
  for (Group& group : groups_) {
    if (group.members.empty()) tests.push_back(std::move(group.test));
    for (const Members& members : group.batches) tests.push_back(test_of(group, members));
    group = {};
  }
  return tests;
}

}  // namespace gpu_sharding
