#pragma once

#include <deque>

#include "plan/plan.h"

namespace gpu_sharding {

/// Returns the labels that the case has from its options, or as an adopted test.
Strings own_labels_of(const Case& current);

/// Returns the lists of labels, apart from levels and shards, that the cases of a matrix may have
/// which could not be listed.
std::vector<Strings> labels_of_unlisted(const Matrix& matrix, const Strings& levels);

/// Returns lists of own labels that speak for the cases which lack a device and are too many to
/// list. There is no list if the part has no such case.
std::vector<Strings> labels_of_unfit_unlisted(const MatrixPlan& part);

/// Gives cases their labels. A million cases have only a few different lists of
/// labels, so each list is made once.
class CaseLabels {
 public:
  /// The lists are kept in `lists`.
  CaseLabels(const Plan& plan, std::deque<Strings>& lists) : plan_(plan), lists_(lists) {}

  const Strings* of_enabled(const Case& current, const CasePlan& planned);
  const Strings* of_disabled(const Case& current, Skip skip);

  /// Returns the labels that the case would have in this shard, or in all of them at once for
  /// `kEveryShard`.
  const Strings* in_shard(const Case& current, const CasePlan& planned, uint32_t shard);
  static constexpr uint32_t kEveryShard = UINT32_MAX;

 private:
  /// The two things that give a case labels of its own.
  using Source = std::pair<const Options*, const ProjectTest*>;

  /// All that the labels of an enabled case depend on.
  struct Traits {
    std::optional<uint32_t> shard;  ///< A fixture that is only there for other tests has none.
    LevelSet levels;
    bool large;
    bool xfail;
    bool on_gpu;
    Source source;

    bool operator<(const Traits& other) const {
      return std::tie(shard, levels, large, xfail, on_gpu, source) <
             std::tie(other.shard, other.levels, other.large, other.xfail, other.on_gpu,
                      other.source);
    }
  };

  const Strings* labels_for(const Case& current, const CasePlan& planned,
                            std::optional<uint32_t> shard);

  const Plan& plan_;
  std::deque<Strings>& lists_;
  std::map<Traits, const Strings*> enabled_;
  std::map<std::pair<Skip, Source>, const Strings*> disabled_;
};

}  // namespace gpu_sharding
