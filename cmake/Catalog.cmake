# Lists the effects and demos for the command line. A file NAME_effect.c defines ens_NAME_effect,
# and a file NAME_sample.c defines ens_NAME_sample.
foreach(kind effect sample)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS src/*_${kind}.c)
  set(entries "")
  foreach(file ${files})
    get_filename_component(name ${file} NAME_WE)
    string(APPEND entries "ENTRY(ens_${name})\n")
  endforeach()
  file(CONFIGURE OUTPUT generated/${kind}s.inc CONTENT "${entries}")
endforeach()
