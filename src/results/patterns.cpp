#include "results/patterns.h"

#include <cmath>
#include <map>
#include <numeric>

#include "results/features.h"

namespace gpu_sharding {
namespace {

// Patterns are found by sequential covering: find the most significant condition, set aside the
// cases that satisfy it, and search the rest again. A condition joins at most `kMostTerms` tests
// with `and`, and at least `kLeastFailingShare` of its cases must fail. The covering stops when no
// condition is significant, or after `kMostPatterns`.

constexpr size_t kMostTerms = 3;
constexpr size_t kMostPatterns = 8;
constexpr double kLeastFailingShare = 0.9;
/// The accepted chance that random failures give a pattern with a given number of terms.
constexpr double kFalseAlarmRate = 0.01;

struct Term {
  size_t feature;
  size_t test;
};
using Terms = std::vector<Term>;
using Positions = std::vector<uint32_t>;

/// Returns the logarithm of the binomial coefficient "`all` choose `some`".
double log_choose(size_t all, size_t some) {
  const auto log_factorial = [](size_t n) { return std::lgamma(static_cast<double>(n) + 1); };
  return log_factorial(all) - log_factorial(some) - log_factorial(all - some);
}

/// Finds the condition whose failures are least likely to be chance, by branch and bound. All its
/// terms but one are equalities.
///
/// If the failures fell on the cases at random, the number that satisfy a condition would be
/// hypergeometric, as in Fisher's exact test. The probability of the observed number is compared
/// with `kFalseAlarmRate` divided by the number of conditions of that size, which is Bonferroni's
/// correction. The score is the logarithm of how far the probability lies below that threshold, so
/// a condition is significant if its score is positive.
class PatternSearch {
 public:
  PatternSearch(const std::vector<Feature>& features, const std::vector<Observation>& observed,
                const Positions& among)
      : features_(features),
        observed_(observed),
        cases_(among.size()),
        failures_(failures_in(among)) {
    for (const Feature& feature : features) {
      for (size_t size = kMostTerms; size > 0; --size)
        conditions_[size] += conditions_[size - 1] * static_cast<double>(feature.tests.size());
    }
    // The short ones come first, so that they win ties, and so that their score prunes the rest.
    for (size_t size = 1; size <= std::min(kMostTerms, features.size()); ++size)
      extend(among, size);
  }

  const Terms& best() const { return best_; }

 private:
  size_t failures_in(const Positions& positions) const {
    return count_where(positions, [&](uint32_t at) { return observed_[at].failed; });
  }

  double score(size_t cases, size_t failures, size_t size) const {
    const double log_chance = log_choose(failures_, failures) +
                              log_choose(cases_ - failures_, cases - failures) -
                              log_choose(cases_, cases);
    return std::log(kFalseAlarmRate / conditions_[size]) - log_chance;
  }

  /// Tries every way to complete `terms_` to `size` terms. `within` are the cases that satisfy the
  /// terms so far. At best, further terms keep all their failures and no other case, so the branch
  /// is cut if even that would not beat the best score.
  void extend(const Positions& within, size_t size) {
    const size_t failures = failures_in(within);
    if (failures == 0 || score(failures, failures, size) <= best_score_) return;
    if (terms_.size() + 1 == size) {
      for (size_t feature = 0; feature < features_.size(); ++feature) finish(within, feature);
      return;
    }
    for (size_t feature = terms_.empty() ? 0 : terms_.back().feature + 1;
         feature < features_.size(); ++feature) {
      std::map<uint32_t, Positions> by_value;
      for (const uint32_t at : within) by_value[features_[feature].value_of_case[at]].push_back(at);
      for (const auto& [value, narrower] : by_value) {
        if (narrower.size() == within.size()) continue;
        terms_.push_back({feature, value});
        extend(narrower, size);
        terms_.pop_back();
      }
    }
  }

  /// Tries each test of the feature `number` as the last term.
  void finish(const Positions& within, size_t number) {
    if (has_any(terms_, [&](Term term) { return term.feature == number; })) return;
    const Feature& feature = features_[number];
    std::vector<std::pair<size_t, size_t>> counts(feature.value_count);
    for (const uint32_t at : within) {
      auto& [cases, failures] = counts[feature.value_of_case[at]];
      ++cases;
      failures += observed_[at].failed ? 1 : 0;
    }
    for (size_t test = 0; test < feature.tests.size(); ++test) {
      size_t cases = 0;
      size_t failures = 0;
      for (const uint32_t value : feature.tests[test].values) {
        cases += counts[value].first;
        failures += counts[value].second;
      }
      if (failures * cases_ <= failures_ * cases ||
          static_cast<double>(failures) < kLeastFailingShare * static_cast<double>(cases))
        continue;
      // The small penalty breaks ties in favour of an equality, which is plainer to read.
      const double own =
          score(cases, failures, terms_.size() + 1) - (test < feature.value_count ? 0 : 0.01);
      if (own <= best_score_) continue;
      best_score_ = own;
      best_ = terms_;
      best_.push_back({number, test});
    }
  }

  const std::vector<Feature>& features_;
  const std::vector<Observation>& observed_;
  const size_t cases_;
  const size_t failures_;
  std::array<double, kMostTerms + 1> conditions_ = {1};  ///< How many conditions have each size.
  Terms terms_;
  Terms best_;
  double best_score_ = 0;
};

/// Drops each pattern whose failures are all covered by other patterns. One that was found early
/// can turn out to be only the overlap of later ones.
void drop_redundant(std::vector<Pattern>& patterns, size_t observations) {
  std::vector<size_t> explanations(observations);
  for (const Pattern& pattern : patterns) {
    for (const size_t at : pattern.failures) ++explanations[at];
  }
  for (size_t i = patterns.size(); i-- > 0;) {
    const std::vector<size_t>& own = patterns[i].failures;
    if (has_any(own, [&](size_t at) { return explanations[at] == 1; })) continue;
    for (const size_t at : own) --explanations[at];
    patterns.erase(patterns.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

/// Returns the pattern that the terms make over all the observations, and takes the cases that it
/// covers out of `rest`.
Pattern pattern_of(Terms terms, const std::vector<Feature>& features,
                   const std::vector<Observation>& observed, Positions& rest) {
  sort_by(terms, [](Term a, Term b) { return a.feature < b.feature; });
  const auto covers = [&](size_t at) {
    return has_only(terms, [&](const Term& term) {
      const Feature& feature = features[term.feature];
      return has(feature.tests[term.test].values, feature.value_of_case[at]);
    });
  };
  Pattern pattern;
  for (const Term& term : terms)
    pattern.terms.push_back(features[term.feature].tests[term.test].text);
  for (size_t at = 0; at < observed.size(); ++at) {
    if (!covers(at)) continue;
    pattern.cases.push_back(at);
    if (observed[at].failed) pattern.failures.push_back(at);
  }
  erase_where(rest, covers);
  return pattern;
}

}  // namespace

std::vector<Pattern> find_patterns(const Roster::Matrix& matrix,
                                   const std::vector<Observation>& observed) {
  const auto failed = [](const Observation& observation) { return observation.failed; };
  if (!has_any(observed, failed)) return {};
  Positions rest(observed.size());
  std::iota(rest.begin(), rest.end(), 0);
  if (observed.size() > 1 && has_only(observed, failed))
    return {pattern_of({}, {}, observed, rest)};

  std::vector<size_t> indices;
  for (const Observation& observation : observed) indices.push_back(observation.index);
  const std::vector<Feature> features = features_of(matrix, indices);
  std::vector<Pattern> patterns;
  while (patterns.size() < kMostPatterns) {
    const Terms terms = PatternSearch(features, observed, rest).best();
    if (terms.empty()) break;
    patterns.push_back(pattern_of(terms, features, observed, rest));
  }
  drop_redundant(patterns, observed.size());
  sort_by(patterns,
          [](const Pattern& a, const Pattern& b) { return a.failures.size() > b.failures.size(); });
  return patterns;
}

}  // namespace gpu_sharding
