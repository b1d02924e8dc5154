# Gives the targets lanecast::lanecast, which is shared, and lanecast::static.
if(NOT TARGET lanecast::lanecast)
  get_filename_component(_lanecast_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

  add_library(lanecast::lanecast SHARED IMPORTED)
  set_target_properties(lanecast::lanecast PROPERTIES
    IMPORTED_LOCATION "${_lanecast_prefix}/lib/liblanecast_c.so"
    IMPORTED_SONAME liblanecast_c.so
    INTERFACE_INCLUDE_DIRECTORIES "${_lanecast_prefix}/include")

  add_library(lanecast::static STATIC IMPORTED)
  set_target_properties(lanecast::static PROPERTIES
    IMPORTED_LOCATION "${_lanecast_prefix}/lib/liblanecast_c.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_lanecast_prefix}/include"
    INTERFACE_LINK_LIBRARIES "pthread;dl;m")

  unset(_lanecast_prefix)
endif()
