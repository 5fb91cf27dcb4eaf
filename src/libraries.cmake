# What the programs need: a recent C++ library, and three header-only libraries.
include(CheckCXXSourceCompiles)
include(fetch_headers.cmake)

# Stops unless the C++ library has std::to_chars for double, which came after the rest of C++17.
function(gpu_sharding_require_to_chars)
  set(CMAKE_CXX_STANDARD 17)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  check_cxx_source_compiles(
    "#include <charconv>
    void write(char* text) { std::to_chars(text, text + 9, 0.5, std::chars_format::fixed); }"
    GPU_SHARDING_HAS_TO_CHARS)
  if(NOT GPU_SHARDING_HAS_TO_CHARS)
    unset(GPU_SHARDING_HAS_TO_CHARS CACHE)
    message(FATAL_ERROR
            " ${CMAKE_CXX_COMPILER} (${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}) "
            "has no std::to_chars for double.\n"
            " GpuSharding needs at least GCC 11, or Clang with libstdc++ 11 or libc++ 14.\n"
            " Name such a compiler in GPU_SHARDING_HOST_CXX, or use the release archive.")
  endif()
endfunction()

gpu_sharding_require_to_chars()

gpu_sharding_fetch_headers(
  nlohmann_json::nlohmann_json
  HEADER nlohmann/json.hpp
  OLDEST 3.9
  URL https://github.com/nlohmann/json/releases/download/v3.11.3/json.tar.xz
  SHA256 d6c65aca6b1ed68e7a182f4757257b107ae403032760ed6ef121c9d55e81757d
  FOLDER json/include
  PACKAGES "nlohmann-json3-dev (Debian, Ubuntu), json-devel (Fedora) or nlohmann_json (conda)")

gpu_sharding_fetch_headers(
  CLI11::CLI11
  HEADER CLI/Version.hpp
  OLDEST 2.1
  URL https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.4.2.tar.gz
  SHA256 f2d893a65c3b1324c50d4e682c0cdc021dd0477ae2c048544f39eed6654b699a
  FOLDER CLI11-2.4.2/include
  PACKAGES "libcli11-dev (Debian, Ubuntu), cli11-devel (Fedora) or cli11 (conda)")

gpu_sharding_fetch_headers(
  utf8cpp::utf8cpp
  HEADER utf8/checked.h
  SUFFIX utf8cpp
  URL https://github.com/nemtrif/utfcpp/archive/refs/tags/v4.0.6.tar.gz
  SHA256 6920a6a5d6a04b9a89b2a89af7132f8acefd46e0c2a7b190350539e9213816c0
  FOLDER utfcpp-4.0.6/source
  PACKAGES "libutfcpp-dev (Debian, Ubuntu), utf8cpp-devel (Fedora) or utfcpp (conda)")
