#include "launch/patterns.h"

namespace gpu_sharding {

bool needs_output(const Job& job) {
  return job.pass_match || job.fail_match || job.skip_match || job.adoption ||
         !job.fail_expressions.empty() || (job.xfail && job.xfail->match);
}

ExpressionSearch::ExpressionSearch(const Strings& patterns) : patterns_(patterns) {
  for (const std::string& pattern : patterns)
    searches_.emplace_back(Regex(pattern, Regex::Dialect::CTest));
}

void ExpressionSearch::add(std::string_view piece) {
  if (searches_.empty()) return;
  while (!piece.empty()) {
    const auto is_special = [](char c) { return c == '\r' || c == '\0'; };
    const auto plain =
        static_cast<size_t>(std::find_if(piece.begin(), piece.end(), is_special) - piece.begin());
    if (piece[0] == '\r') {
      ++held_returns_;
    } else {
      search(plain == 0 ? "\n" : piece.substr(0, plain));
    }
    piece.remove_prefix(std::max<size_t>(plain, 1));
  }
}

void ExpressionSearch::search(std::string_view text) {
  for (RegexSearch& each : searches_) {
    for (size_t i = 0; i < held_returns_ && text.front() != '\n'; ++i) each.add("\r");
    each.add(text);
  }
  held_returns_ = 0;
  mid_line_ = text.back() != '\n';
}

std::optional<std::string> ExpressionSearch::finish() {
  if (mid_line_ || held_returns_ > 0) search("\n");
  for (size_t i = 0; i < searches_.size(); ++i) {
    if (searches_[i].found()) return patterns_[i];
  }
  return std::nullopt;
}

void ExpressionSearch::restart() {
  for (RegexSearch& each : searches_) each.restart();
  held_returns_ = 0;
  mid_line_ = false;
}

PatternSearch::PatternSearch(const Job& job) : fail_expressions_(job.fail_expressions) {
  if (job.pass_match) pass_.emplace(Regex(*job.pass_match));
  if (job.fail_match) fail_.emplace(Regex(*job.fail_match));
  if (job.skip_match) skip_.emplace(Regex(*job.skip_match));
  if (job.xfail && job.xfail->match) xfail_.emplace(Regex(*job.xfail->match));
}

void PatternSearch::add(std::string_view piece) {
  for (auto* search : {&pass_, &fail_, &xfail_, &skip_}) {
    if (*search) (*search)->add(piece);
  }
  fail_expressions_.add(piece);
}

PatternsFound PatternSearch::finish() {
  return {pass_ && pass_->found(), fail_ && fail_->found(), xfail_ && xfail_->found(),
          fail_expressions_.finish(), skip_ && skip_->found()};
}

void PatternSearch::restart() {
  for (auto* search : {&pass_, &fail_, &xfail_, &skip_}) {
    if (*search) (*search)->restart();
  }
  fail_expressions_.restart();
}

}  // namespace gpu_sharding
