cmake_minimum_required(VERSION 3.20)
project(Ensue VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Chop, contact, plates and liquid effects on an animated scene")

option(ENSUE_TESTS "Build the tests" OFF)
option(ENSUE_WERROR "Treat warnings as errors" OFF)
set(ENSUE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Everything below links this for the project's flags and its libraries.
add_library(ensue_common INTERFACE)
target_include_directories(ensue_common INTERFACE include src)
target_compile_definitions(ensue_common INTERFACE _GNU_SOURCE)
target_compile_options(ensue_common INTERFACE
  -Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wno-missing-field-initializers
  $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>
  $<$<BOOL:${ENSUE_WERROR}>:-Werror>
  # Fused multiply-adds would break the exact predicates, and make results depend on the processor.
  -ffp-contract=off
  # These let loops be vectorised. They change no result, and link no OpenMP.
  -fno-math-errno -fno-trapping-math -fopenmp-simd
  -ffunction-sections -fdata-sections)
target_link_options(ensue_common INTERFACE LINKER:--gc-sections,--as-needed)
if(ENSUE_SANITIZE)
  target_compile_options(ensue_common INTERFACE
    -fsanitize=${ENSUE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  target_link_options(ensue_common INTERFACE -fsanitize=${ENSUE_SANITIZE})
endif()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/([a-z]+/)?[^/]*$")
add_library(ensue_objects OBJECT ${library_sources})
target_link_libraries(ensue_objects PUBLIC ensue_common)
set_source_files_properties(src/base/context.c PROPERTIES
  COMPILE_DEFINITIONS ENSUE_VERSION="${PROJECT_VERSION}")

include(cmake/Dependencies.cmake)
include(cmake/Jolt.cmake)

add_library(ensue_static STATIC $<TARGET_OBJECTS:ensue_objects>)
target_link_libraries(ensue_static PUBLIC ensue_common)
add_library(ensue_shared SHARED $<TARGET_OBJECTS:ensue_objects>)
target_link_libraries(ensue_shared PRIVATE ensue_common)
target_include_directories(ensue_shared PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
add_library(Ensue::ensue ALIAS ensue_shared)
target_link_options(ensue_shared PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(ensue_static ensue_shared PROPERTIES OUTPUT_NAME ensue)
set_target_properties(ensue_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

include(cmake/Catalog.cmake)
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(ensue ${cli_sources})
target_include_directories(ensue PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(ensue PRIVATE ensue_static)
include(cmake/BlenderFiles.cmake)
include(cmake/Vdb.cmake)
include(cmake/Blender.cmake)
include(cmake/Install.cmake)

# The benchmarks build this when they need it.
add_executable(ensue-kernels EXCLUDE_FROM_ALL bench/kernels/main.c)
target_link_libraries(ensue-kernels PRIVATE ensue_static)

if(ENSUE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples/c EXCLUDE_FROM_ALL) # for clang-tidy
endif()
