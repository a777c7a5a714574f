# find_package(@NAME@) gives the targets @NAME@::@NAME@ (shared) and @NAME@::static.
if(TARGET @NAME@::@NAME@)
  return()
endif()

set(_@NAME@_lib "@LIBDIR@")
set(_@NAME@_include "@INCLUDEDIR@")

# An installed tree may have been moved, or lie in a sysroot.
get_filename_component(_@NAME@_here "${CMAKE_CURRENT_LIST_DIR}/../.." REALPATH)
get_filename_component(_@NAME@_meant "${_@NAME@_lib}" REALPATH)
if(NOT _@NAME@_here STREQUAL _@NAME@_meant)
  file(RELATIVE_PATH _@NAME@_include "${_@NAME@_lib}" "${_@NAME@_include}")
  get_filename_component(_@NAME@_include "${_@NAME@_here}/${_@NAME@_include}" ABSOLUTE)
  set(_@NAME@_lib "${_@NAME@_here}")
endif()

add_library(@NAME@::@NAME@ SHARED IMPORTED)
set_target_properties(@NAME@::@NAME@ PROPERTIES
  IMPORTED_LOCATION "${_@NAME@_lib}/lib@NAME@.so.@VERSION@"
  IMPORTED_SONAME "lib@NAME@.so.@MAJOR@"
  INTERFACE_INCLUDE_DIRECTORIES "${_@NAME@_include}")

add_library(@NAME@::static STATIC IMPORTED)
set_target_properties(@NAME@::static PROPERTIES
  IMPORTED_LOCATION "${_@NAME@_lib}/lib@NAME@.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_@NAME@_include}"
  INTERFACE_LINK_LIBRARIES "@SYSTEM_LIBS@")

unset(_@NAME@_lib)
unset(_@NAME@_include)
unset(_@NAME@_here)
unset(_@NAME@_meant)
