#pragma once

#include "journal/attempt.h"
#include "journal/roster.h"

namespace gpu_sharding {

/// Creates a journal in `folder` with its first two lines, and returns its path. Readers see both
/// lines or no file.
std::string begin_journal(const std::string& folder, JournalHeader header, const Roster& roster);

/// Adds the attempts in one write, so that those of cases that end together cannot mix.
void append_attempts(const std::string& path, const std::vector<Attempt>& attempts);

}  // namespace gpu_sharding
