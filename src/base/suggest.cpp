#include "base/suggest.h"

#include <numeric>

namespace gpu_sharding {

// This is the optimal string alignment distance: Levenshtein's dynamic programme, in which swapping
// two neighbours also costs 1. `row[j]` is the distance between the first i characters of `left`
// and the first j of `right`. A swap looks two rows back, so only three rows are kept: `above` is
// row i - 1, and `before` is row i - 2.
size_t edit_distance(std::string_view a, std::string_view b) {
  const std::string left = lower(a);
  const std::string right = lower(b);
  std::vector<size_t> before(right.size() + 1);
  std::vector<size_t> above = before;
  std::vector<size_t> row = before;
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= left.size(); ++i) {
    before.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= right.size(); ++j) {
      const size_t replaced = above[j - 1] + (left[i - 1] == right[j - 1] ? 0 : 1);
      row[j] = std::min({replaced, above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
  }
  return row.back();
}

// A candidate may be about one edit away for every three characters typed: at least 1, so that
// short words get suggestions, and at most 4, so that long ones get no wild guesses. `limit` is the
// distance to beat. The difference in length is a lower bound of the distance, which rules out most
// candidates cheaply.
std::optional<std::string> closest(std::string_view typed, const Strings& candidates) {
  std::optional<std::string> best;
  size_t limit = std::clamp<size_t>((typed.size() + 1) / 3, 1, 4) + 1;
  for (const std::string& candidate : candidates) {
    if (candidate.size() >= typed.size() + limit || typed.size() >= candidate.size() + limit) {
      continue;
    }
    const size_t distance = edit_distance(typed, candidate);
    if (distance < limit) {
      limit = distance;
      best = candidate;
    }
  }
  return best;
}

std::string_view without_anchors(std::string_view pattern) {
  strip_prefix(pattern, "^");
  strip_suffix(pattern, "$");
  return pattern;
}

std::string offer_guess(const std::optional<std::string>& guess) {
  return guess ? cat("did you mean ", quote(*guess), "? ") : "";
}

std::string suggest(std::string_view typed, const Strings& candidates, std::string_view lead) {
  constexpr size_t kMostShown = 20;
  Strings shown;
  for (const std::string& candidate : candidates) {
    shown.push_back(shown.size() < kMostShown ? candidate : "...");
    if (shown.size() > kMostShown) break;
  }
  return cat(offer_guess(closest(typed, candidates)), lead, " ",
             shown.empty() ? "none" : join(shown, ", "));
}

}  // namespace gpu_sharding
