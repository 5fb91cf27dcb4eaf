#include "diagram/diagrams.h"

#include <numeric>
#include <unordered_map>

#include "base/hash.h"

namespace gpu_sharding {

void Diagrams::spend(size_t steps) {
  if ((work_ -= static_cast<int64_t>(steps)) < 0) throw TooTangled();
}

std::optional<Diagram> Diagrams::within(int64_t most, const std::function<Diagram()>& make) {
  const int64_t reserve = std::max<int64_t>(work_ - most, 0);
  const size_t pending = pending_.size();
  std::optional<Diagram> made;
  work_ -= reserve;
  try {
    made = make();
  } catch (const TooTangled&) {
    pending_.resize(pending);
  }
  work_ += reserve;
  return made;
}

Diagram& Diagrams::slot_for(const uint32_t* node) {
  const uint32_t* const end = node + 1 + sizes_[*node];
  uint64_t hash = 0;
  for (const uint32_t* word = node; word != end; ++word) hash = (hash ^ *word) * 0x100000001b3;
  for (hash = scramble(hash);; ++hash) {
    Diagram& slot = table_[hash & (table_.size() - 1)];
    if (slot == kNo || (words_[slot] == *node && std::equal(node, end, &words_[slot]))) return slot;
  }
}

Diagram Diagrams::finish_node(size_t start) {
  const auto node = pending_.begin() + static_cast<std::ptrdiff_t>(start);
  Diagram made = node[1];
  if (!std::equal(node + 2, pending_.end(), node + 1)) {
    if (2 * nodes_ >= table_.size()) {
      table_.assign(std::max<size_t>(64, 2 * table_.size()), kNo);
      for (Diagram old = 0; old < words_.size(); old += 1 + sizes_[words_[old]])
        slot_for(&words_[old]) = old;
    }
    Diagram& slot = slot_for(&*node);
    if (slot == kNo) {
      slot = static_cast<Diagram>(words_.size());
      words_.insert(words_.end(), node, pending_.end());
      ++nodes_;
    }
    made = slot;
  }
  pending_.resize(start);
  return made;
}

Diagram Diagrams::branch(size_t variable, const std::function<Diagram(uint32_t)>& child_for) {
  constexpr size_t kStepsForNode = 12;  // Finding it in the tables takes as long as 12 children.
  spend(kStepsForNode + sizes_[variable]);
  const size_t start = pending_.size();
  pending_.push_back(static_cast<uint32_t>(variable));
  for (uint32_t value = 0; value < sizes_[variable]; ++value) {
    const Diagram made = child_for(value);
    pending_.push_back(made);
  }
  return finish_node(start);
}

// This is Bryant's "apply": it descends both diagrams together, and meets each pair of nodes once.
Diagram Diagrams::combine(Diagram left, Diagram right, const Rule& rule) {
  std::unordered_map<uint64_t, Diagram> known;
  std::function<Diagram(Diagram, Diagram)> descend = [&](Diagram a, Diagram b) {
    if (const auto answer = rule(a, b)) return *answer;
    const uint64_t key = uint64_t{a} << 32U | b;
    if (const auto found = known.find(key); found != known.end()) return found->second;
    const size_t variable = std::min(top(a), top(b));
    const auto below = [&](uint32_t value) {
      return descend(child(a, variable, value), child(b, variable, value));
    };
    const Diagram made = branch(variable, std::cref(below));
    known.emplace(key, made);
    return made;
  };
  return descend(left, right);
}

Diagram Diagrams::map(Diagram diagram, const std::function<Diagram(Diagram)>& change) {
  return combine(diagram, kNo, [&](Diagram part, Diagram) {
    return is_leaf(part) ? std::optional(change(part)) : std::nullopt;
  });
}

Diagram Diagrams::only_in(Diagram set, Diagram diagram) {
  return combine(set, diagram, [](Diagram in, Diagram part) -> std::optional<Diagram> {
    if (in == kNo || part == kNo) return kNo;
    if (is_leaf(in)) return part;
    return part == kYes ? std::optional(in) : std::nullopt;
  });
}

Diagram Diagrams::first_of(Diagram first, Diagram second) {
  return combine(first, second, [](Diagram a, Diagram b) -> std::optional<Diagram> {
    if (a == kNo) return b;
    return is_leaf(a) || b == kNo || a == b ? std::optional(a) : std::nullopt;
  });
}

Diagram Diagrams::where_is(Diagram diagram, Diagram leaf) {
  return map(diagram, [leaf](Diagram other) { return other == leaf ? kYes : kNo; });
}

Diagram Diagrams::project(Diagram set, const std::vector<uint32_t>& kept) {
  std::unordered_map<Diagram, Diagram> known;
  std::function<Diagram(Diagram)> descend = [&](Diagram part) {
    if (is_leaf(part)) return part;
    if (const auto found = known.find(part); found != known.end()) return found->second;
    const size_t variable = top(part);
    const auto below = [&](uint32_t value) { return descend(child(part, variable, value)); };
    Diagram made = kNo;
    if (has(kept, variable)) {
      made = branch(variable, below);
    } else {
      for (uint32_t value = 0; value < sizes_[variable]; ++value)
        made = first_of(made, below(value));
    }
    known.emplace(part, made);
    return made;
  };
  return descend(set);
}

Diagram Diagrams::set_of(const std::vector<uint32_t>& values) {
  const size_t width = sizes_.size();
  std::vector<uint32_t> members(values.size() / width);
  std::iota(members.begin(), members.end(), 0);
  using Member = std::vector<uint32_t>::iterator;
  std::function<Diagram(size_t, Member, Member)> gather = [&](size_t variable, Member at,
                                                              Member end) {
    if (at == end || variable == width) return at == end ? kNo : kYes;
    const auto value_of = [&](uint32_t member) { return values[member * width + variable]; };
    std::sort(at, end, [&](uint32_t a, uint32_t b) { return value_of(a) < value_of(b); });
    return branch(variable, [&](uint32_t value) {
      const auto first = at;
      while (at != end && value_of(*at) == value) ++at;
      return gather(variable + 1, first, at);
    });
  };
  return gather(0, members.begin(), members.end());
}

}  // namespace gpu_sharding
