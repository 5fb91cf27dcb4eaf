#include "expr/expression.h"

#include <set>

namespace gpu_sharding {

bool any_node(const Node& node, const std::function<bool(const Node&)>& holds) {
  std::set<const Expression*> visited;
  std::vector<const Node*> waiting = {&node};
  while (!waiting.empty()) {
    const Node& next = *waiting.back();
    waiting.pop_back();
    if (holds(next)) return true;
    if (next.helper && visited.insert(next.helper.get()).second)
      waiting.push_back(&next.helper->root);
    for (const Node& child : next.children) waiting.push_back(&child);
  }
  return false;
}

bool reads_device(const Expression& expression) {
  return any_node(expression.root,
                  [](const Node& node) { return starts_with(node.name, "device."); });
}

}  // namespace gpu_sharding
