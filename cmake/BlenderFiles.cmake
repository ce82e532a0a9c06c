# The scripts that Blender runs when the command line reads a .blend, .fbx or .abc file. They lie
# beside the program in the build folder, and in libexec/ensue when installed.
set(reader_folder ${PROJECT_BINARY_DIR}/ensue-blender-reader)
file(GLOB reader_scripts CONFIGURE_DEPENDS blender/reader/*.py blender/ensue/exchange/*.py)
set(reader_copies "")
foreach(script ${reader_scripts})
  string(REGEX REPLACE ".*/blender/(reader|ensue)/" "${reader_folder}/" copy ${script})
  add_custom_command(OUTPUT ${copy} DEPENDS ${script}
    COMMAND ${CMAKE_COMMAND} -E copy ${script} ${copy} VERBATIM)
  list(APPEND reader_copies ${copy})
endforeach()
add_custom_target(ensue_blender_reader DEPENDS ${reader_copies})
add_dependencies(ensue ensue_blender_reader)
install(DIRECTORY ${reader_folder} DESTINATION libexec/ensue)
