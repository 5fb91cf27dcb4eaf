#include "os/files.h"

#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "support.h"

namespace gpu_sharding {
namespace {

// Runs that share a tree all remove CTest's checkpoint, and so does CTest.
TEST(Files, RemovingAFileThatAnotherProcessRemovesMeanwhileIsNoError) {
  const os::TemporaryFolder folder;
  const std::string path = folder.path() + "/checkpoint";
  std::atomic<bool> is_done = false;
  std::thread rival([&] {
    for (int round = 0; round < 5000; ++round) {
      std::ofstream(path).close();
      unlink(path.c_str());
    }
    is_done = true;
  });
  EXPECT_NO_THROW({
    while (!is_done) os::remove_file(path);
  });
  rival.join();
}

}  // namespace
}  // namespace gpu_sharding
