# Packs the add-on with every library that it needs beyond the C and C++ runtimes, and their
# licences. Blender.cmake runs this script, and gives it the variables in capitals.
cmake_minimum_required(VERSION 3.20)
set(package ${FOLDER}/package/ensue)
file(REMOVE_RECURSE ${package})
file(COPY ${SOURCE}/blender/ensue/ DESTINATION ${package}
  FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)
file(COPY ${FOLDER}/parameters.json ${SOURCE}/LICENSE DESTINATION ${package})

# Blender reads bl_info without running the file, so the version has to stand there in figures.
string(REPLACE "." ", " figures ${VERSION})
file(READ ${package}/__init__.py text)
string(REPLACE "\"version\": (0, 0, 0)" "\"version\": (${figures})" text "${text}")
file(WRITE ${package}/__init__.py "${text}")
if(PROCESSOR MATCHES "aarch64|arm64")
  set(PLATFORM linux-arm64)
else()
  set(PLATFORM linux-x64)
endif()
configure_file(${SOURCE}/blender/blender_manifest.toml.in ${package}/blender_manifest.toml @ONLY)

function(add_binary file)
  get_filename_component(name ${file} NAME)
  execute_process(COMMAND ${STRIP} --strip-unneeded -o ${package}/bin/${name} ${file}
    COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Debian's notices refer to the usual licences by their paths, so those go along.
function(add_licence name file)
  if(NOT EXISTS "${file}")
    message(WARNING "No licence was found for ${name}; add it before passing ${ZIP} on")
    return()
  endif()
  configure_file(${file} ${package}/licences/${name}.txt COPYONLY)
  file(READ ${file} text)
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" named "${text}")
  foreach(path ${named})
    if(EXISTS ${path})
      get_filename_component(common ${path} NAME)
      configure_file(${path} ${package}/licences/common/${common} COPYONLY)
    endif()
  endforeach()
endfunction()

function(add_package_licence library)
  get_filename_component(name ${library} NAME_WE)
  file(REAL_PATH ${library} real)
  get_filename_component(real ${real} NAME)
  execute_process(COMMAND dpkg-query --search "*/${real}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" owner "${owner}")
  add_licence(${name} /usr/share/doc/${owner}/copyright)
endfunction()

file(MAKE_DIRECTORY ${package}/bin)
add_binary(${FOLDER}/ensue)
add_binary(${FOLDER}/libensue.so)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${ORIGINAL} RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc[+][+])[.]so")
foreach(library ${libraries})
  add_binary(${library})
  if(NOT library MATCHES "/libJolt")
    add_package_licence(${library})
  endif()
endforeach()
add_licence(libJolt "${JOLT_LICENCE}")

execute_process(COMMAND ${CMAKE_COMMAND} -E tar cf ${FOLDER}/packing.zip --format=zip ensue
  WORKING_DIRECTORY ${FOLDER}/package COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${FOLDER}/packing.zip ${ZIP})
