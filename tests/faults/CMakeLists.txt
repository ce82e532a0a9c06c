# ensue-faulty: the command line, with inject.c between it and the system. It is built away from the
# companions, so that PATH chooses between them and their stand-ins.
include(Inject.cmake)
get_target_property(libraries ensue LINK_LIBRARIES)
add_faulty(ensue-faulty $<TARGET_OBJECTS:ensue>)
target_link_libraries(ensue-faulty PRIVATE ${libraries})
file(CREATE_LINK ${reader_folder} ${CMAKE_CURRENT_BINARY_DIR}/ensue-blender-reader SYMBOLIC)

if(TARGET ensue-vdb)
  get_target_property(vdb_libraries ensue-vdb LINK_LIBRARIES)
  add_faulty(ensue-vdb-faulty $<TARGET_OBJECTS:ensue-vdb>)
  target_link_libraries(ensue-vdb-faulty PRIVATE ${vdb_libraries})
  set_target_properties(ensue-vdb-faulty PROPERTIES LINKER_LANGUAGE CXX)
endif()

# ensue-portable: the command line as it runs without AVX2, less its check for Jolt's sake.
add_executable(ensue-portable portable.c $<FILTER:$<TARGET_OBJECTS:ensue>,EXCLUDE,/processor[.]c>)
target_link_libraries(ensue-portable PRIVATE ${libraries})
set_target_properties(ensue-portable PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
