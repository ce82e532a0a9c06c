# The Blender add-on, build/ensue-blender.zip. Its program and library are linked again, to look for
# the libraries that they need in their own folder.
set(addon_folder ${PROJECT_BINARY_DIR}/blender)
set(cli_objects $<TARGET_OBJECTS:ensue>)
set(cli_libraries $<TARGET_PROPERTY:ensue,LINK_LIBRARIES>)

add_executable(ensue_blender_program EXCLUDE_FROM_ALL ${cli_objects})
target_link_libraries(ensue_blender_program PRIVATE ${cli_libraries})

# The library has only what the add-on calls, which keeps Embree and others out of Blender's process.
set(binding ${PROJECT_SOURCE_DIR}/blender/ensue/library.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${binding})
file(STRINGS ${binding} called REGEX "^    \"ensue_")
list(TRANSFORM called REPLACE "^ *\"([a-z_]+)\".*" "LINKER:--undefined=\\1")
add_library(ensue_blender_library MODULE EXCLUDE_FROM_ALL
  "$<FILTER:$<TARGET_OBJECTS:ensue_objects>,INCLUDE,/base/context[.]c[.]o$>")
target_link_libraries(ensue_blender_library PRIVATE ensue_static)
target_link_options(ensue_blender_library PRIVATE ${called}
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
foreach(target ensue_blender_program ensue_blender_library)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ensue LINKER_LANGUAGE CXX
    RUNTIME_OUTPUT_DIRECTORY ${addon_folder} LIBRARY_OUTPUT_DIRECTORY ${addon_folder}
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
  # The older kind of search path also serves the libraries' own libraries.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endforeach()

add_executable(ensue_dump_parameters EXCLUDE_FROM_ALL blender/dump_parameters.c
  "$<FILTER:${cli_objects},EXCLUDE,/main[.]c[.]o$>")
target_link_libraries(ensue_dump_parameters PRIVATE ${cli_libraries})
set_target_properties(ensue_dump_parameters PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${addon_folder})

file(GLOB_RECURSE addon_sources CONFIGURE_DEPENDS blender/ensue/*.py)
add_custom_command(OUTPUT ensue-blender.zip
  COMMAND ensue_dump_parameters ${addon_folder}/parameters.json
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DFOLDER=${addon_folder}
          -DZIP=${PROJECT_BINARY_DIR}/ensue-blender.zip -DORIGINAL=$<TARGET_FILE:ensue>
          -DVERSION=${PROJECT_VERSION} -DPROCESSOR=${CMAKE_SYSTEM_PROCESSOR} -DSTRIP=${CMAKE_STRIP}
          -DJOLT_LICENCE=${jolt_licence}
          -P ${PROJECT_SOURCE_DIR}/cmake/BlenderZip.cmake
  DEPENDS ensue ensue_blender_program ensue_blender_library ensue_dump_parameters ${addon_sources}
          blender/blender_manifest.toml.in cmake/BlenderZip.cmake LICENSE
  COMMENT "Packing ensue-blender.zip" VERBATIM)
add_custom_target(ensue_blender DEPENDS ensue-blender.zip)
if(ENSUE_TESTS AND NOT ENSUE_SANITIZE)
  set_target_properties(ensue_blender PROPERTIES EXCLUDE_FROM_ALL OFF)
endif()
