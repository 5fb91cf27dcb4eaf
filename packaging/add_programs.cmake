# This script adds the programs in the folder PROGRAMS to the copy of GpuSharding at ROOT, from
# whose sources they were built. include(GpuSharding) on that copy then compiles nothing.
cmake_minimum_required(VERSION 3.22)
include("${ROOT}/cmake/GpuSharding/detail/bundle.cmake")

_gpu_sharding_hash_sources(sources "${ROOT}")
_gpu_sharding_release_bundle(bundle "${ROOT}")
_gpu_sharding_copy_programs("${PROGRAMS}" "${bundle}")
# Some compilers add their own library folder, where the probe would then look for drivers.
file(RPATH_REMOVE FILE "${bundle}/gpu-sharding-probe")
_gpu_sharding_seal_bundle("${bundle}" ${sources})
