#include "base/path.h"

namespace gpu_sharding {

bool is_at_or_below(std::string_view path, std::string_view folder) {
  return strip_prefix(path, folder) && (path.empty() || path[0] == '/');
}

std::string path_from(const std::string& base, const std::string& path) {
  return starts_with(path, "/") ? path : cat(base, "/", path);
}

std::string normal_path(const std::string& path, const std::string& base) {
  Strings steps;
  for (std::string& step : split(path_from(base, path), '/')) {
    if (step == ".." && !steps.empty()) steps.pop_back();
    if (step != ".." && step != "." && !step.empty()) steps.push_back(std::move(step));
  }
  return "/" + join(steps, "/");
}

}  // namespace gpu_sharding
