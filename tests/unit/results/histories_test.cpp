// Random histories of a run, written as journals and merged, against a model of what green means.
// The model never reads a journal: it keeps the state of each lane and shard as things happen.

#include "base/hash.h"
#include "journal/writer.h"
#include "results/merged.h"
#include "support.h"

namespace gpu_sharding {
namespace {

using Purpose = JournalHeader::Purpose;

/// Case 0 runs on the host and the others on a GPU. Case i is in shard i modulo the shards' number.
constexpr uint32_t kCases = 6;

struct Try {
  uint32_t number;
  Verdict verdict;
  int program;  ///< Which build of the lane's program it ran.
};

/// One start of CTest.
struct ShardStart {
  size_t lane;
  uint32_t shard;
  Purpose purpose;
  int program;  ///< The build that it began with.
  std::vector<Try> tries = {};
  bool overlaps = false;  ///< It began before the last start of its shard had ended.
};

struct Story {
  uint32_t shards;
  std::vector<std::pair<std::string, std::string>> lanes;  ///< Each has a device and a build.
  std::vector<ShardStart> events = {};                     ///< Those whose files were not lost.
};

/// What counts of one shard of one lane.
class ShardModel {
 public:
  explicit ShardModel(std::vector<uint32_t> cases) : cases_(std::move(cases)) {}

  void apply(const ShardStart& event) {
    if (event.purpose != Purpose::RerunCases) begin_shard(event);
    for (const Try& attempt : event.tries) {
      auto& own = counting_[attempt.number];
      // --rerun-failed replaces whatever came before, and a later start replaces it in turn.
      own.erase(std::remove_if(own.begin(), own.end(),
                               [&](const auto& earlier) {
                                 return event.purpose == Purpose::RerunCases ||
                                        earlier.first->purpose == Purpose::RerunCases;
                               }),
                own.end());
      own.emplace_back(&event, attempt);
      // A skip does not show that a failure is gone.
      if (attempt.verdict == Verdict::Failed) failing_.insert(attempt.number);
      if (attempt.verdict == Verdict::Passed || attempt.verdict == Verdict::Xfailed)
        failing_.erase(attempt.number);
    }
  }

  bool is_green() const {
    std::set<int> programs;
    for (const uint32_t number : cases_) {
      if (counting_.count(number) == 0 || counting_.at(number).size() != 1) return false;
      const Try& attempt = counting_.at(number)[0].second;
      if (attempt.verdict == Verdict::Failed) return false;
      programs.insert(attempt.program);
    }
    return !starts_.empty() && failing_.empty() && programs.size() == 1;
  }

  bool has_tested_a_gpu() const {
    return std::any_of(counting_.begin(), counting_.end(), [](const auto& entry) {
      return entry.first > 0 && !entry.second.empty() &&
             entry.second[0].second.verdict != Verdict::Skipped;
    });
  }

 private:
  static bool runs_the_same(const ShardStart& earlier, const ShardStart& later) {
    return earlier.program == later.program &&
           (earlier.tries.empty() || later.tries.empty() ||
            earlier.tries.back().program == later.tries.back().program);
  }

  bool went_wrong(const ShardStart& start) const {
    const auto has_failed = [](const Try& attempt) { return attempt.verdict == Verdict::Failed; };
    return start.tries.size() < cases_.size() ||
           std::any_of(start.tries.begin(), start.tries.end(), has_failed);
  }

  void begin_shard(const ShardStart& event) {
    std::vector<const ShardStart*> remaining;
    for (const ShardStart* earlier : starts_) {
      const bool has_ended = !event.overlaps || earlier != last_ || earlier->tries.empty();
      if (event.purpose != Purpose::RerunShards &&
          !(runs_the_same(*earlier, event) && has_ended && went_wrong(*earlier))) {
        remaining.push_back(earlier);
        continue;
      }
      for (auto& [number, own] : counting_) {
        own.erase(std::remove_if(own.begin(), own.end(),
                                 [&](const auto& attempt) { return attempt.first == earlier; }),
                  own.end());
      }
    }
    remaining.push_back(last_ = &event);
    starts_ = remaining;
  }

  std::vector<uint32_t> cases_;
  std::vector<const ShardStart*> starts_;
  const ShardStart* last_ = nullptr;
  std::map<uint32_t, std::vector<std::pair<const ShardStart*, Try>>> counting_;
  std::set<uint32_t> failing_;
};

std::vector<uint32_t> cases_of(const Story& story, uint32_t shard) {
  std::vector<uint32_t> cases;
  for (uint32_t number = shard; number < kCases; number += story.shards) cases.push_back(number);
  return cases;
}

bool model_is_green(const Story& story) {
  for (size_t lane = 0; lane < story.lanes.size(); ++lane) {
    bool has_tested = false;
    for (uint32_t shard = 0; shard < story.shards; ++shard) {
      ShardModel model(cases_of(story, shard));
      for (const ShardStart& event : story.events) {
        if (event.lane == lane && event.shard == shard) model.apply(event);
      }
      if (!model.is_green()) return false;
      has_tested = has_tested || model.has_tested_a_gpu();
    }
    if (!has_tested) return false;
  }
  return true;
}

class StoryTeller {
 public:
  explicit StoryTeller(uint64_t seed)
      : random_(seed),
        story_{static_cast<uint32_t>(1 + random_.below(3)),
               {{"H100", "Release"}, {"H100", "Debug"}, {"A100", "Release"}}},
        skips_(chance(10) ? 90 : 8) {
    story_.lanes.resize(1 + random_.below(3));
  }

  Story tell() {
    std::vector<std::vector<ShardStart>> threads;
    for (size_t lane = 0; lane < story_.lanes.size(); ++lane) {
      for (uint32_t shard = 0; shard < story_.shards; ++shard)
        threads.push_back(starts_of(lane, shard));
    }
    for (size_t left = threads.size(); left > 0;) {
      std::vector<ShardStart>& thread = threads[random_.below(threads.size())];
      if (thread.empty()) continue;
      ShardStart event = thread.front();
      thread.erase(thread.begin());
      if (thread.empty()) --left;
      // Each lane keeps its first file, or nothing would tell that the lane exists.
      if (!chance(4) || (event.shard == 0 && event.purpose == Purpose::First))
        story_.events.push_back(event);
    }
    return story_;
  }

 private:
  bool chance(size_t percent) { return random_.below(100) < percent; }

  Verdict verdict() {
    if (chance(skips_)) return Verdict::Skipped;
    if (chance(7)) return Verdict::Failed;
    return chance(5) ? Verdict::Xfailed : Verdict::Passed;
  }

  /// Runs the cases until the start is killed, and returns those that failed or did not run.
  std::vector<uint32_t> run(ShardStart& event, const std::vector<uint32_t>& cases) {
    std::vector<uint32_t> bad;
    bool is_killed = false;
    for (const uint32_t number : cases) {
      is_killed = is_killed || chance(2);
      if (!is_killed) event.tries.push_back({number, verdict(), event.program});
      if (is_killed || event.tries.back().verdict == Verdict::Failed) bad.push_back(number);
    }
    return bad;
  }

  std::vector<ShardStart> starts_of(size_t lane, uint32_t shard) {
    std::vector<ShardStart> events = {{lane, shard, Purpose::First, 0}};
    std::vector<uint32_t> bad = run(events[0], cases_of(story_, shard));
    while (events.size() < 4 && chance(bad.empty() ? 5 : 90)) {
      const int program = events.back().program + (chance(25) ? 1 : 0);
      const auto purpose = static_cast<Purpose>(random_.below(bad.empty() ? 2 : 3));
      ShardStart event{lane, shard, purpose, program};
      event.overlaps = purpose == Purpose::First && chance(20);
      bad = run(event, purpose == Purpose::RerunCases ? bad : cases_of(story_, shard));
      events.push_back(event);
    }
    // The program is rebuilt while the shard's last case is still to come.
    if (events.back().tries.size() > 1 && chance(2)) events.back().tries.back().program += 100;
    return events;
  }

  Random random_;
  Story story_;
  size_t skips_;
};

/// Writes the story's journals as text, and reads them as `merge` does.
class Journals {
 public:
  explicit Journals(const Story& story) : story_(story) {
    for (size_t at = 0; at < story.events.size(); ++at) add(at);
  }

  bool merges_green() {
    JournalReader reader;
    const auto read = [&](const JournalFile& file) {
      return reader.read(file, [&](const auto& take) {
        for (const std::string& line : split(texts_.at(file.path), '\n')) take(line);
      });
    };
    return merge_run(choose_run(found_, {"results"}, "nightly", read)).passes();
  }

 private:
  Roster roster_of(uint32_t shard) const {
    Roster::Matrix matrix{"m", "m", false, {{}}};
    for (const uint32_t number : cases_of(story_, shard)) {
      matrix.add_case({static_cast<uint32_t>(matrix.size())}, Roster::InShard{shard});
      matrix.axes[0].labels.push_back(cat("/", number));
      matrix.axes[0].positions.push_back(number);
    }
    return {{shard}, {matrix}, {}};
  }

  /// Says whether the next start of this one's shard begins before this one has ended.
  std::optional<size_t> overlapping_start(size_t at) const {
    const ShardStart& event = story_.events[at];
    for (size_t next = at + 1; next < story_.events.size(); ++next) {
      const ShardStart& later = story_.events[next];
      if (later.lane == event.lane && later.shard == event.shard &&
          later.purpose != Purpose::RerunCases)
        return later.overlaps && event.purpose != Purpose::RerunCases ? std::optional(next)
                                                                      : std::nullopt;
    }
    return std::nullopt;
  }

  void add(size_t at) {
    const ShardStart& event = story_.events[at];
    const auto& [device, build] = story_.lanes[event.lane];
    JournalHeader start;
    start.id = cat(at + 1, "-node");
    start.run = "nightly";
    start.host = cat("node", event.lane, event.shard);
    start.began = 100.0 * static_cast<double>(at);
    start.purpose = event.purpose;
    start.build_name = build;
    start.device_kinds = {device};
    start.shard_count = story_.shards;
    if (event.purpose != Purpose::RerunCases) start.shards = {event.shard};
    start.selection = start.filters = "all";
    start.programs = cat(event.program);
    std::string text = journal_head(start, roster_of(event.shard));
    double began = start.began;
    for (const auto& [number, verdict, program] : event.tries) {
      Attempt attempt{cat("m/", number), {verdict, "", 0.5}, ++began};
      if (const auto next = overlapping_start(at))
        attempt.outcome.seconds = 100.0 * static_cast<double>(*next - at);
      attempt.circumstances = std::make_shared<Circumstances>(
          Circumstances{"", {}, {}, number == 0 ? 0U : 1U, {{"test", cat(program)}}});
      text += record_to_line(attempt, start.id);
    }
    found_.files.push_back({start.id, header_from_line(text.substr(0, text.find('\n')))});
    texts_[start.id] = text;
  }

  const Story& story_;
  FoundJournals found_;
  std::map<std::string, std::string> texts_;
};

std::string describe(const Story& story) {
  std::string text = cat(story.shards, " shards, ", story.lanes.size(), " lanes\n");
  for (const auto& [lane, shard, purpose, program, tries, overlaps] : story.events) {
    text += cat("lane ", lane, " shard ", shard, " purpose ", static_cast<int>(purpose), " build ",
                program, overlaps ? " overlapping:" : ":");
    for (const Try& attempt : tries)
      text += cat(" ", attempt.number, "=", verdict_name(attempt.verdict), "@", attempt.program);
    text += "\n";
  }
  return text;
}

TEST(Histories, MergeGreenExactlyWhenTheModelIs) {
  constexpr size_t kHistories = PROPERTY_TRIALS * 25 / 2;
  size_t green = 0;
  size_t green_after_reruns = 0;
  for (size_t seed = 0; seed < kHistories; ++seed) {
    const Story story = StoryTeller(seed).tell();
    const bool is_green = model_is_green(story);
    ASSERT_EQ(Journals(story).merges_green(), is_green)
        << "seed " << seed << ": " << describe(story);
    green += is_green ? 1 : 0;
    green_after_reruns +=
        is_green && story.events.size() > story.lanes.size() * story.shards ? 1 : 0;
  }
  // The histories must be worth telling apart.
  EXPECT_GT(green_after_reruns, kHistories / 10);
  EXPECT_LT(green, kHistories * 8 / 10);
}

}  // namespace
}  // namespace gpu_sharding
