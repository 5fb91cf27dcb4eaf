#include "journal/writer.h"

#include "base/error.h"
#include "os/files.h"

namespace gpu_sharding {

std::string begin_journal(const std::string& folder, JournalHeader header, const Roster& roster) {
  const std::string text = roster_to_text(roster);
  header.roster_hash = roster_hash(text);
  std::string path = cat(folder, "/", header.id, ".jsonl");
  try {
    os::write_file(path, cat(header_to_line(header), text, "\n"));
  } catch (const Error& error) {
    throw Error(error.message, "GPU_SHARDING_RESULTS names another folder for the results");
  }
  return path;
}

void append_attempts(const std::string& path, const std::vector<Attempt>& attempts) {
  std::string lines;
  for (const Attempt& attempt : attempts) lines += attempt_to_line(attempt);
  os::append_to_file(path, lines);
}

}  // namespace gpu_sharding
