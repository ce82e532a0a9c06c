# `cmake --install` and the .deb. Every path in them is relative, so the prefix can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(private_libraries ${CMAKE_INSTALL_LIBDIR}/ensue)

# Installs a program or library so that it finds the libraries that Ensue brings along.
function(ensue_install target folder)
  file(RELATIVE_PATH way /${folder} /${private_libraries})
  set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN/${way})
  install(TARGETS ${target} ${ARGN} DESTINATION ${folder})
endfunction()

# Installs what `ensue FLAG` prints.
function(ensue_install_printout flag name folder)
  set(file ${PROJECT_BINARY_DIR}/printed/${name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/printed)
  add_custom_command(OUTPUT ${file} COMMAND ensue ${flag} > ${file} DEPENDS ensue)
  set_property(TARGET ensue_printouts APPEND PROPERTY SOURCES ${file})
  install(FILES ${file} DESTINATION ${folder})
endfunction()

ensue_install(ensue bin)
ensue_install(ensue_shared ${CMAKE_INSTALL_LIBDIR} EXPORT Ensue)
if(TARGET ensue-vdb)
  ensue_install(ensue-vdb libexec/ensue)
endif()
install(PROGRAMS ${PROJECT_BINARY_DIR}/ensue-usd DESTINATION libexec/ensue
  COMPONENT usd EXCLUDE_FROM_ALL)
install(DIRECTORY include/ensue TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN pictures EXCLUDE)
if(jolt_private_library)
  install(FILES ${jolt_private_library} DESTINATION ${private_libraries})
endif()
if(jolt_licence)
  install(FILES ${jolt_licence} TYPE DOC RENAME LICENSE.Jolt)
endif()

add_custom_target(ensue_printouts ALL)
ensue_install_printout(--man ensue.1 ${CMAKE_INSTALL_MANDIR}/man1)
ensue_install_printout(--completion ensue ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

set(cmake_package ${CMAKE_INSTALL_LIBDIR}/cmake/Ensue)
set_target_properties(ensue_shared PROPERTIES EXPORT_NAME ensue)
target_include_directories(ensue_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
install(EXPORT Ensue NAMESPACE Ensue:: FILE EnsueConfig.cmake DESTINATION ${cmake_package})
write_basic_package_version_file(EnsueConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/EnsueConfigVersion.cmake DESTINATION ${cmake_package})

file(RELATIVE_PATH pkgconfig_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(cmake/ensue.pc.in ensue.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ensue.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Ensue project" CACHE STRING "The maintainer that the .deb names")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Ensue chops food with an animated knife, dents and bulges skin on
contact, cracks a moving statue into plates, and coats a character in flowing
liquid. It is a command line and a C library.")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "blender, ffmpeg")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
file(WRITE ${PROJECT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")
include(CPack)
