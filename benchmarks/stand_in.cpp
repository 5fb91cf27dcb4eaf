// stand_in <microseconds> [<word>...]: sleeps as a kernel would run, after the first case of a
// process has slept for CONTEXT_MICROSECONDS. With --loop <file>, it runs each line of the file.

#include <gpu_sharding/worker.h>

#include <chrono>
#include <fstream>
#include <thread>

#ifndef CONSTANT
#define CONSTANT 0
#endif

namespace {

void sleep_for(long microseconds) {
  std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
}

void run_kernel(long microseconds) {
  static bool has_context = false;
  const char* const context = std::getenv("CONTEXT_MICROSECONDS");
  if (!has_context && context != nullptr) sleep_for(std::stol(context));
  has_context = true;
  sleep_for(microseconds + CONSTANT);
}

int run_case(int argc, char** argv) {
  if (argc < 2) return 1;
  if (std::string(argv[1]) != "--loop") {
    run_kernel(std::stol(argv[1]));
    return 0;
  }
  std::ifstream lines(argv[argc - 1]);
  for (long microseconds = 0; lines >> microseconds;) run_kernel(microseconds);
  return lines.eof() ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  return gpu_sharding::serve(argc, argv, run_case);
}
