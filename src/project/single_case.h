#pragma once

#include "job/job.h"
#include "project/planned_tree.h"

// Cases that a person runs by name, whether or not a level or a shard takes them.
namespace gpu_sharding {

/// Returns the settings for such a run. `command` takes the place of the wrapper, unless it is
/// empty.
Settings settings_for_named_case(const Manifest& manifest, const Overrides& overrides,
                                 const Strings& command = {});

/// Lists the named case in the tree's plan. `tell` takes notices. Throws if there is no such case.
FoundCase find_named_case(PlannedTree& tree, const std::string& name, const Sink& tell);

/// Returns the case's job, whose request lists the devices that suit it. Throws if a rule bars it.
Job job_of_case(const PlannedTree& tree, Case current);

}  // namespace gpu_sharding
