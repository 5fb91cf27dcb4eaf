#pragma once

#include "job/job.h"
#include "launch/verdict.h"

namespace gpu_sharding {

/// Gives one process of an adopted test the verdict that stock CTest would give it.
class StockJudge {
 public:
  /// `rules` must outlive the judge.
  explicit StockJudge(const StockRules& rules);

  StockJudge(const StockJudge&) = delete;
  StockJudge& operator=(const StockJudge&) = delete;

  /// Takes the next piece of the process's output.
  void add(std::string_view piece);

  /// Both take the output to end here. A job's options can be applied on top of the ruling.
  StockRuling rule_on(const os::Ending& ending);
  Outcome judge(const os::Ending& ending);

 private:
  const StockRules& rules_;
  Strings passing_;
  Strings failing_;
  Strings skipping_;
  ExpressionSearch pass_{passing_};
  ExpressionSearch fail_{failing_};
  ExpressionSearch skip_{skipping_};
};

}  // namespace gpu_sharding
