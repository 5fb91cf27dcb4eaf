#pragma once

#include "report/merge.h"

namespace gpu_sharding {

/// Returns one page that needs no other file. It holds the results as JSON, which the scripts of
/// `page/` show.
std::string html_text(const Merged& merged, const FailureGroups& groups);

/// Returns `page/page.html` with its style and scripts, and `/*DATA*/` in place of the results.
std::string_view page_template();

}  // namespace gpu_sharding
