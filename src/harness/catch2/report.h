#pragma once

#include "harness/catch2/case_key.h"
#include "harness/catch2/narrator.h"
#include "harness/harness.h"

namespace gpu_sharding {

/// Turns Catch2's XML report into events, piece by piece. Catch2 writes the report as it goes, so
/// it also tells where a process died. What a case prints is escaped there, and forges nothing.
class Catch2Report : private XmlHandler {
 public:
  explicit Catch2Report(const Batch& batch);

  Events read(std::string_view piece);
  /// Says how far Catch2 came, once the whole file has been read.
  Events finish();

 private:
  struct RunningCase {
    CaseId id;
    std::string name;
    size_t depth = 0;       ///< The size of the path to its element.
    bool may_fail = false;  ///< It has the tag `!mayfail` or `!shouldfail`.
    bool has_failure = false;
    std::optional<Outcome> outcome = {};
  };

  void open(const Path& path) override;
  void text(const Path& path, std::string_view piece) override;
  void close(const Path& path) override;
  void begin_case(const Path& path);
  void read_in_case(RunningCase& running, const Path& path);
  void add(Event event);
  std::optional<CaseId> asked_id(const std::string& name, const XmlElement& element) const;

  std::multimap<std::string, std::pair<Catch2Key, CaseId>> asked_;  ///< By name.
  XmlScanner scanner_;
  Catch2Narrator narrator_;
  Events events_;
  std::optional<RunningCase> running_;
  FrameworkFinished finished_;
  bool has_begun_ = false;
  /// Catch2 ends its report when a signal arrives, but the process's ending says more than that.
  bool has_met_signal_ = false;
  bool has_failed_namesake_ = false;  ///< A case has failed that no spec could leave out.
  std::optional<int64_t> failed_assertions_;
};

}  // namespace gpu_sharding
