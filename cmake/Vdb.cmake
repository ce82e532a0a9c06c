# ensue-vdb, if OpenVDB is installed. It is a program of its own so that Ensue does not wait for
# OpenVDB to load, and is not brought down with it by a damaged file.
find_path(OpenVDB_INCLUDE_DIR openvdb/openvdb.h)
find_library(OpenVDB_LIBRARY openvdb)
find_library(TBB_LIBRARY tbb)
find_library(Imath_LIBRARY Imath)
if(NOT OpenVDB_INCLUDE_DIR OR NOT OpenVDB_LIBRARY OR NOT TBB_LIBRARY OR ENSUE_SANITIZE)
  return()
endif()

add_executable(ensue-vdb tools/converter.c tools/vdb/read.c tools/vdb/write.c tools/vdb/file.cpp)
target_include_directories(ensue-vdb PRIVATE tools)
target_include_directories(ensue-vdb SYSTEM PRIVATE ${OpenVDB_INCLUDE_DIR})
target_link_libraries(ensue-vdb PRIVATE ensue_static ${OpenVDB_LIBRARY} ${TBB_LIBRARY}
  $<$<BOOL:${Imath_LIBRARY}>:${Imath_LIBRARY}>)
# OpenVDB's templates have static data, which must be one with the library's own.
set_target_properties(ensue-vdb PROPERTIES CXX_VISIBILITY_PRESET default)
set_source_files_properties(tools/vdb/file.cpp PROPERTIES COMPILE_OPTIONS -O1)
