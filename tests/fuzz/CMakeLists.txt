# The targets are compiled in every build, so that they keep up with the library. Only ENSUE_FUZZ,
# which needs Clang, links them with libFuzzer.
option(ENSUE_FUZZ "Build ensue-fuzz" OFF)
file(GLOB targets CONFIGURE_DEPENDS *.c)
add_library(ensue_fuzz_targets OBJECT ${targets})
target_include_directories(ensue_fuzz_targets PRIVATE ..)
target_link_libraries(ensue_fuzz_targets PUBLIC ensue_static)
if(NOT ENSUE_FUZZ)
  return()
endif()

# The fuzzer is guided by the parsers' branches alone. What reads no input is built in haste.
get_target_property(sources ensue_objects SOURCES)
get_target_property(cli_sources ensue SOURCES)
foreach(source ${sources} ${cli_sources})
  if(source MATCHES "/(blob|checkpoint|moment|saved|playback)[.]c$")
    set(flags -fsanitize=fuzzer-no-link)
  elseif(source MATCHES "/src/(dynamics|preview|samples|cli/(bake|farm)|effects/(chop|contact|plates))/")
    set(flags -O0 -g0 -fno-sanitize=all)
  elseif(source MATCHES "/src/(base|formats|scene|cli/shot)/")
    set(flags -fsanitize=fuzzer-no-link)
  else()
    set(flags "")
  endif()
  if(source MATCHES "/src/(geometry|volume|effects)/")
    list(APPEND flags -Wno-pass-failed) # sanitized loops cannot be vectorised
  endif()
  set_property(SOURCE ${source} TARGET_DIRECTORY ensue_objects APPEND
    PROPERTY COMPILE_OPTIONS ${flags})
endforeach()

add_executable(ensue-fuzz "$<FILTER:$<TARGET_OBJECTS:ensue>,EXCLUDE,/main[.]c[.]o$>")
target_link_libraries(ensue-fuzz PRIVATE ensue_fuzz_targets $<TARGET_PROPERTY:ensue,LINK_LIBRARIES>)
target_link_options(ensue-fuzz PRIVATE -fsanitize=fuzzer)
set_target_properties(ensue-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
