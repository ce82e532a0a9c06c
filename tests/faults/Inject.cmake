# add_faulty(NAME [OBJECTS...]): a second link of a program, whose calls go through inject.c.
function(add_faulty name)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  add_executable(${name} ${ARGN} ${here}/inject.c ${here}/blocks.c ${here}/world.c)
  target_include_directories(${name} PRIVATE ${here}/..)
  foreach(call main malloc calloc realloc free rename ensue_context_on_progress)
    target_link_options(${name} PRIVATE LINKER:--wrap=${call})
  endforeach()
endfunction()
