# ensue-usd. It is a project of its own because USD brings its own libraries, and perhaps its own
# compiler. scripts/setup_usd.sh configures it.
cmake_minimum_required(VERSION 3.20)
project(EnsueUsd LANGUAGES C CXX)

set(ENSUE_BUILD "" CACHE PATH "Ensue's build folder, which has libensue.a and gets the program")
option(ENSUE_WERROR "Treat warnings as errors" OFF)
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Threads REQUIRED)
find_package(OpenGL QUIET) # some builds of USD name it without finding it
find_package(pxr CONFIG REQUIRED)

add_library(usd_shims OBJECT stage.cpp layer.cpp)
target_link_libraries(usd_shims PUBLIC ${PXR_usd_m_LIBRARY})
foreach(name usdSkel usdShade usdGeom usd sdf ar work gf vt tf)
  if(TARGET ${name})
    target_link_libraries(usd_shims PUBLIC ${name})
  endif()
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(usd_logic OBJECT ${sources} ../converter.c)

foreach(target usd_shims usd_logic)
  target_include_directories(${target} PRIVATE .. ../../include ../../src)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wformat=2
    -Wno-missing-field-initializers -ffp-contract=off $<$<BOOL:${ENSUE_WERROR}>:-Werror>)
endforeach()
target_compile_options(usd_logic PRIVATE -O2)
# The work is in USD's libraries, so more optimisation would only slow the build.
target_compile_options(usd_shims PRIVATE -O1 -Wno-deprecated)

add_executable(ensue-usd)
set_target_properties(ensue-usd PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${ENSUE_BUILD})

include(../../tests/faults/Inject.cmake)
add_faulty(ensue-usd-faulty EXCLUDE_FROM_ALL)
target_include_directories(ensue-usd-faulty PRIVATE ../../include ../../src)
target_compile_definitions(ensue-usd-faulty PRIVATE _GNU_SOURCE)
set_target_properties(ensue-usd-faulty PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${ENSUE_BUILD}/tests/faults)

foreach(target ensue-usd ensue-usd-faulty)
  target_link_libraries(${target} PRIVATE usd_shims usd_logic ${ENSUE_BUILD}/libensue.a
    jansson png stb xxhash z Threads::Threads m)
  # An old-style search path also serves USD's own libraries, so they find the prefix's libstdc++
  # whatever LD_LIBRARY_PATH says.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags,--gc-sections,--as-needed
    LINKER:--allow-shlib-undefined)
endforeach()
