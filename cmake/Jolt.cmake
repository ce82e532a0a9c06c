# Finds Jolt: the system's; else conda-forge's, installed under the build folder; else it builds the
# pinned release. Jolt's flags and definitions go to the shim alone, so that no other code is
# compiled for instructions that the processor may lack. If Ensue must bring Jolt along, this sets
# jolt_licence, and jolt_private_library unless it is linked in.
include(CheckCSourceRuns)
include(CheckLinkerFlag)
set(jolt_version 5.5.0)
set(jolt_shim ${PROJECT_SOURCE_DIR}/src/dynamics/jolt.cpp)

# A build folder inside another, such as build/sanitize, shares the outer one's download.
get_filename_component(outer_build ${PROJECT_BINARY_DIR} DIRECTORY)
if(EXISTS ${outer_build}/jolt/prefix/lib/libJolt.so)
  set(jolt_folder ${outer_build}/jolt)
else()
  set(jolt_folder ${PROJECT_BINARY_DIR}/jolt)
endif()

check_c_source_runs("int main(void) { return !__builtin_cpu_supports(\"avx2\"); }" ENSUE_HAS_AVX2)

function(ensue_install_conda_jolt)
  find_program(ENSUE_CONDA NAMES micromamba mamba conda)
  if(NOT ENSUE_CONDA OR EXISTS ${jolt_folder}/prefix/lib/libJolt.so)
    return()
  endif()
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT ENSUE_HAS_AVX2)
    message(NOTICE "conda-forge's Jolt needs AVX2, which this processor lacks")
    return()
  endif()
  message(NOTICE "Installing into ${jolt_folder}: jolt-physics ${jolt_version} from conda-forge")
  execute_process(
    COMMAND ${ENSUE_CONDA} create --yes --quiet --no-deps --prefix ${jolt_folder}/prefix
            --override-channels --channel conda-forge jolt-physics=${jolt_version}
    RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(failed)
    message(NOTICE "${ENSUE_CONDA} could not install Jolt:\n${log}")
    file(REMOVE_RECURSE ${jolt_folder}/prefix)
  endif()
endfunction()

# conda keeps a package's licence in its cache, which may later be cleaned, and not in the prefix.
function(ensue_copy_conda_licence records)
  file(GLOB record ${records}/jolt-physics-*.json)
  file(READ ${record} json)
  string(JSON extracted ERROR_VARIABLE missing GET "${json}" extracted_package_dir)
  if(EXISTS ${extracted}/info/licenses/LICENSE)
    file(COPY ${extracted}/info/licenses/LICENSE DESTINATION ${jolt_folder})
  endif()
endfunction()

# An installed Jolt has one configuration, whatever ours is, and its headers must be read with that
# one's definitions.
function(ensue_use_installed_jolt)
  get_target_property(configurations Jolt::Jolt IMPORTED_CONFIGURATIONS)
  list(GET configurations 0 configuration)
  get_target_property(library Jolt::Jolt IMPORTED_LOCATION_${configuration})
  get_target_property(listed Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
  string(TOUPPER "${listed}" listed)
  string(REGEX REPLACE "[$]<CONFIG:([^>]*,)?${configuration}(,[^>]*)?>" "1" listed "${listed}")
  string(REGEX REPLACE "[$]<CONFIG:[^>]*>" "0" definitions "${listed}")

  # The library is copied out alone: a search path into a conda prefix could bring in another
  # libstdc++.
  get_filename_component(folder ${library} DIRECTORY)
  if(EXISTS ${folder}/../conda-meta AND library MATCHES "/libJolt[.]so$")
    file(COPY ${library} DESTINATION ${jolt_folder}/lib)
    set(library ${jolt_folder}/lib/libJolt.so)
    set(jolt_private_library ${library} PARENT_SCOPE)
    ensue_copy_conda_licence(${folder}/../conda-meta)
    set(jolt_licence ${jolt_folder}/LICENSE PARENT_SCOPE)
  endif()
  target_link_libraries(ensue_common INTERFACE ${library})
  set_property(SOURCE ${jolt_shim} PROPERTY COMPILE_DEFINITIONS "${definitions}")
  if("JPH_USE_AVX2" IN_LIST definitions)
    target_compile_definitions(ensue_common INTERFACE ENSUE_NEEDS_AVX2)
    # A library cannot check before Jolt's initialisers run, as the program does. With this mark the
    # loader refuses it on an older processor, and its host gets an error rather than a crash.
    check_linker_flag(C LINKER:-z,x86-64-v3,--fatal-warnings ENSUE_CAN_MARK_PROCESSOR)
    if(ENSUE_CAN_MARK_PROCESSOR)
      target_link_options(ensue_common INTERFACE
        "$<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>:SHELL:-z x86-64-v3>")
    endif()
  endif()
endfunction()

# Upstream's recipe, from the JoltPhysicsHelloWorld project.
function(ensue_build_jolt)
  message(NOTICE "Fetching Jolt ${jolt_version}, to build it from source")
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CROSS_PLATFORM_DETERMINISTIC ON)
  foreach(option OVERRIDE_CXX_FLAGS INTERPROCEDURAL_OPTIMIZATION ENABLE_ALL_WARNINGS ENABLE_INSTALL
          DEBUG_RENDERER_IN_DEBUG_AND_RELEASE PROFILER_IN_DEBUG_AND_RELEASE
          FLOATING_POINT_EXCEPTIONS_ENABLED GENERATE_DEBUG_SYMBOLS
          USE_AVX USE_AVX2 USE_LZCNT USE_TZCNT USE_F16C USE_FMADD)
    set(${option} OFF)
  endforeach()
  include(FetchContent)
  FetchContent_Declare(JoltPhysics GIT_REPOSITORY https://github.com/jrouwe/JoltPhysics
    GIT_TAG v${jolt_version} GIT_SHALLOW TRUE SOURCE_SUBDIR Build)
  FetchContent_MakeAvailable(JoltPhysics)
  set(jolt_licence ${joltphysics_SOURCE_DIR}/LICENSE PARENT_SCOPE)
  target_link_libraries(ensue_common INTERFACE $<LINK_ONLY:Jolt>)
  set_property(SOURCE ${jolt_shim} PROPERTY COMPILE_DEFINITIONS
    $<TARGET_PROPERTY:Jolt,INTERFACE_COMPILE_DEFINITIONS>)
endfunction()

find_package(Jolt CONFIG QUIET)
if(NOT Jolt_FOUND)
  ensue_install_conda_jolt()
  find_package(Jolt CONFIG QUIET PATHS ${jolt_folder}/prefix NO_DEFAULT_PATH)
endif()
if(Jolt_FOUND)
  ensue_use_installed_jolt()
  set(jolt_target Jolt::Jolt)
else()
  ensue_build_jolt()
  set(jolt_target Jolt)
endif()

# Jolt is built without RTTI, so classes derived from its own can have none either.
set(jolt_includes $<TARGET_PROPERTY:${jolt_target},INTERFACE_INCLUDE_DIRECTORIES>)
set_property(SOURCE ${jolt_shim} PROPERTY COMPILE_OPTIONS
  $<TARGET_PROPERTY:${jolt_target},INTERFACE_COMPILE_OPTIONS>
  "-isystem$<JOIN:${jolt_includes},$<SEMICOLON>-isystem>" -fno-rtti -fno-sanitize=vptr)
