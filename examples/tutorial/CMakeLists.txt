# A project that does not use GpuSharding yet. docs/tutorial.md starts from here.
cmake_minimum_required(VERSION 3.22)
project(tutorial CXX)

add_executable(sum_test sum_test.cpp)

enable_testing()
add_test(NAME f32_small COMMAND sum_test f32 64 32 1)
add_test(NAME f32_large COMMAND sum_test f32 65536 256 4)
add_test(NAME f64_small COMMAND sum_test f64 64 32 2)
add_test(NAME f64_large COMMAND sum_test f64 65536 128 4)
add_test(NAME i32_small COMMAND sum_test i32 64 64 4)
add_test(NAME i32_odd COMMAND sum_test i32 1023 64 1)
