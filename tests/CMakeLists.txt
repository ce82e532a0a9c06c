# Each test_*.c is a cmocka program, and each test_*.py a unittest script that drives the command
# line. Those under peers/ have other programs read our files, and carry the label "peers".
find_library(Cmocka_LIBRARY cmocka REQUIRED)
# The system's Python comes first, since it is the one that has the distribution's NumPy.
find_program(ENSUE_PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(ensue_test_support STATIC ${support_sources})
target_include_directories(ensue_test_support PUBLIC .)
target_link_libraries(ensue_test_support PUBLIC ensue_static ${Cmocka_LIBRARY})

file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c test_*.py)
foreach(file ${tests})
  get_filename_component(folder ${file} DIRECTORY)
  get_filename_component(stem ${file} NAME_WE)
  string(REGEX REPLACE "^test" "${folder}" name ${stem})
  if(file MATCHES "[.]c$")
    add_executable(${name} ${file})
    target_link_libraries(${name} PRIVATE ensue_test_support)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  else()
    add_test(NAME ${name} COMMAND ${ENSUE_PYTHON} -B tests/${file} -v
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
  set_tests_properties(${name} PROPERTIES LABELS ${folder} TIMEOUT 600 ENVIRONMENT
    "ENSUE=$<TARGET_FILE:ensue>;ENSUE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}")
endforeach()
add_subdirectory(fuzz)
add_subdirectory(faults)
