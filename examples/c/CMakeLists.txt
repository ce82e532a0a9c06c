# The C examples, as a project that uses an installed Ensue.
cmake_minimum_required(VERSION 3.20)
project(EnsueExamples LANGUAGES C)

if(NOT TARGET Ensue::ensue)
  find_package(Ensue 0.1 REQUIRED)
endif()
foreach(effect chop contact plates liquid)
  add_executable(${effect}_example ${effect}.c)
  target_link_libraries(${effect}_example PRIVATE Ensue::ensue m)
endforeach()
