# ensue-faulty: the command line, with inject.c between it and the system. See that file.
get_target_property(libraries ensue LINK_LIBRARIES)
add_executable(ensue-faulty inject.c blocks.c world.c $<TARGET_OBJECTS:ensue>)
target_include_directories(ensue-faulty PRIVATE ..)
target_link_libraries(ensue-faulty PRIVATE ${libraries})
foreach(name main malloc calloc realloc free rename ensue_context_on_progress)
  target_link_options(ensue-faulty PRIVATE LINKER:--wrap=${name})
endforeach()
set_target_properties(ensue-faulty PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# ensue-portable: the command line as it runs without AVX2, less its check for Jolt's sake.
add_executable(ensue-portable portable.c $<FILTER:$<TARGET_OBJECTS:ensue>,EXCLUDE,/processor[.]c>)
target_link_libraries(ensue-portable PRIVATE ${libraries})
set_target_properties(ensue-portable PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
