colwire_add_library(formats)
target_link_libraries(colwire_formats PUBLIC colwire::core)
target_sources(colwire_formats PRIVATE format.cpp)

foreach(direction input output)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${direction}/CMakeLists.txt")
    add_subdirectory(${direction})
  endif()
endforeach()
