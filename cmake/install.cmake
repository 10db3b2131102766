# The install rules. Every path in what they install is relative, so an installed tree can be moved, except
# for the one in the driver's manifest.
# Their components are `command`, `runtime` (the shared library), `c` (the library for C), `parquet`,
# `development` and `license`.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(staging "${PROJECT_BINARY_DIR}/package")
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/colwire")

# Lets `target`, which is installed in `folder`, find the parquet component under any prefix.
function(colwire_set_rpath target folder)
  if(TARGET colwire_parquet AND NOT DEFINED CMAKE_INSTALL_RPATH AND NOT CMAKE_INSTALL_PREFIX STREQUAL "/usr")
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY "${folder}" OUTPUT_VARIABLE libraries)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries}")
  endif()
endfunction()

function(colwire_install_pkg_config name description requires libs)
  list(JOIN requires ", " requires)
  list(JOIN libs " " libs)
  set(here "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig")
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY "${here}" OUTPUT_VARIABLE headers)
  configure_file(cmake/colwire.pc.in "${staging}/${name}.pc" @ONLY)
  install(FILES "${staging}/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig" COMPONENT development)
endfunction()

if(BUILD_SHARED_LIBS)
  colwire_set_rpath(colwire_cpp "${CMAKE_INSTALL_FULL_LIBDIR}")
  install(TARGETS colwire_cpp EXPORT colwire-core
    LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
    INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
endif()

set(below "")
foreach(library IN LISTS colwire_libraries)
  install(TARGETS ${colwire_${library}_public} EXPORT colwire-${library}
    ARCHIVE COMPONENT development
    INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(EXPORT colwire-${library} NAMESPACE colwire:: FILE ${library}-targets.cmake
    DESTINATION "${package_folder}" COMPONENT development)

  if(BUILD_SHARED_LIBS)  # So that -lcolwire_core means the same in both kinds of build.
    file(MAKE_DIRECTORY "${staging}")
    file(CREATE_LINK libcolwire_cpp.so "${staging}/libcolwire_${library}.so" SYMBOLIC)
    install(FILES "${staging}/libcolwire_${library}.so" TYPE LIB COMPONENT development)
  endif()

  # Not Requires.private: that takes --static, which also asks for all that a static libcurl would need.
  set(requires ${below})
  set(libs "-L\${libdir}" -lcolwire_${library})
  if(NOT BUILD_SHARED_LIBS)
    list(APPEND requires ${colwire_${library}_modules})
    list(APPEND libs ${colwire_${library}_flags})
  endif()
  colwire_install_pkg_config(colwire-${library} "The ${library} library of colwire" "${requires}" "${libs}")
  set(below "colwire-${library} = ${PROJECT_VERSION}")
endforeach()
colwire_install_pkg_config(colwire "${PROJECT_DESCRIPTION}" "${below}" "")

if(TARGET colwire_parquet)
  install(TARGETS colwire_parquet EXPORT colwire-parquet LIBRARY COMPONENT parquet)
  install(EXPORT colwire-parquet NAMESPACE colwire:: FILE parquet-targets.cmake
    DESTINATION "${package_folder}" COMPONENT parquet)
  install(FILES ${colwire_arrow_libraries} DESTINATION "${CMAKE_INSTALL_LIBDIR}/colwire" COMPONENT parquet)
  install(FILES ${colwire_arrow_licenses}
    DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/colwire-parquet/apache-arrow" COMPONENT parquet)
  colwire_install_pkg_config(colwire-parquet "Lets a program find what Parquet and object stores need"
    "colwire-formats = ${PROJECT_VERSION}" "-Wl,-rpath,\${libdir}")
endif()

if(TARGET colwire_c)
  colwire_set_rpath(colwire_c "${CMAKE_INSTALL_FULL_LIBDIR}")
  install(TARGETS colwire_c LIBRARY COMPONENT c NAMELINK_COMPONENT development)
  colwire_install_pkg_config(colwire-c "The C library of colwire" "" "-L\${libdir};-lcolwire")
endif()

if(COLWIRE_ADBC_INCLUDE_DIR AND TARGET colwire_c)
  # A manifest names its library by an absolute path, and `cmake --install --prefix` chooses that late.
  install(CODE "
    set(version ${PROJECT_VERSION})
    set(library [[${CMAKE_INSTALL_LIBDIR}/$<TARGET_SONAME_FILE_NAME:colwire_c>]])
    get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}/\" ABSOLUTE)
    cmake_path(ABSOLUTE_PATH library BASE_DIRECTORY \"\${prefix}\")
    configure_file([[${PROJECT_SOURCE_DIR}/cmake/colwire.toml.in]] [[${staging}/colwire.toml]] @ONLY ESCAPE_QUOTES)"
    COMPONENT c)
  install(FILES "${staging}/colwire.toml" DESTINATION etc/adbc/drivers COMPONENT c)
endif()

list(JOIN colwire_headers "|" headers)
install(DIRECTORY include/colwire TYPE INCLUDE COMPONENT development FILES_MATCHING REGEX "/include/(${headers})")

configure_file(cmake/colwire-config.cmake.in "${staging}/colwire-config.cmake" @ONLY)
write_basic_package_version_file("${staging}/colwire-config-version.cmake" COMPATIBILITY SameMajorVersion)
install(FILES "${staging}/colwire-config.cmake" "${staging}/colwire-config-version.cmake" cmake/dependencies.cmake
  DESTINATION "${package_folder}" COMPONENT development)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/colwire" COMPONENT license)

if(TARGET colwire)
  colwire_set_rpath(colwire "${CMAKE_INSTALL_FULL_BINDIR}")
  install(TARGETS colwire COMPONENT command)

  if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    message(STATUS "No man page or completions: the command writes them, and CMAKE_CROSSCOMPILING_EMULATOR is not set")
    return()
  endif()
  set(kinds man bash zsh fish)
  set(files colwire.1 colwire _colwire colwire.fish)
  set(share "${CMAKE_INSTALL_DATADIR}")
  set(folders "${CMAKE_INSTALL_MANDIR}/man1"
    "${share}/bash-completion/completions" "${share}/zsh/site-functions" "${share}/fish/vendor_completions.d")
  foreach(kind file folder IN ZIP_LISTS kinds files folders)
    add_custom_command(OUTPUT "${staging}/${file}" COMMAND colwire --generate ${kind} > "${staging}/${file}"
      DEPENDS colwire VERBATIM)
    install(FILES "${staging}/${file}" DESTINATION "${folder}" COMPONENT command)
  endforeach()
  list(TRANSFORM files PREPEND "${staging}/")
  add_custom_target(colwire_manual ALL DEPENDS ${files})
endif()
