# Gives one of our own targets the project's warnings, private headers and sanitizers.
function(colwire_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  if(PROJECT_IS_TOP_LEVEL)  # Another project's -Werror, with a newer compiler, must not stop its build.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor)
    target_compile_options(${target} PRIVATE -Werror=switch)  # A layer that leaves out a type must not compile.
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # g++ 12 reports overlapping copies inside std::string's operator+ that cannot happen.
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_UNITY_BUILD)
    # g++ takes an included source file for a header.
    target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
  endif()
  if(CMAKE_POSITION_INDEPENDENT_CODE)
    # Or else g++ inlines no function that another library could replace.
    target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-fno-semantic-interposition>)
  endif()
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(${target} PRIVATE fmt::fmt Threads::Threads)
  if(COLWIRE_SANITIZE)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    if(COLWIRE_SANITIZE MATCHES address)
      target_compile_definitions(${target} PRIVATE COLWIRE_EXACT_BUFFERS)
    endif()
    target_compile_options(${target} PRIVATE -fsanitize=${COLWIRE_SANITIZE} -fno-sanitize-recover=all)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 15)
      target_compile_options(${target} PRIVATE -fno-sanitize=function)  # It cannot compile a coroutine.
    endif()
    target_link_options(${target} PUBLIC -fsanitize=${COLWIRE_SANITIZE})
  endif()
endfunction()

# A minor release may add members to the structs of options, so it keeps source compatibility but not the ABI.
set(colwire_soversion ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Adds the static library colwire_<name>. The folders in src/ give it their sources. Each of these libraries calls the
# internals of those below it, and so do the command, the driver, Python and the tests.
function(colwire_add_library name)
  add_library(colwire_${name} STATIC)
  colwire_configure(colwire_${name})
  target_include_directories(colwire_${name} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  target_link_libraries(colwire_${name} PRIVATE ${colwire_${name}_links})
  set_target_properties(colwire_${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  colwire_build_on_demand(colwire_${name})
endfunction()

# Adds one shared library of all the static ones. It exports what the public headers declare, and nothing else.
function(colwire_add_shared_library)
  add_library(colwire_cpp SHARED)
  colwire_configure(colwire_cpp)
  target_include_directories(colwire_cpp PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  foreach(library IN LISTS colwire_libraries)
    target_sources(colwire_cpp PRIVATE $<TARGET_OBJECTS:colwire_${library}>)
    target_link_libraries(colwire_cpp PRIVATE colwire_${library})
  endforeach()
  colwire_limit_exports(colwire_cpp "${PROJECT_SOURCE_DIR}/cmake/exports.map")
  colwire_may_load_parquet(colwire_cpp)
  set_target_properties(colwire_cpp PROPERTIES
    EXPORT_NAME shared
    LINKER_LANGUAGE CXX
    VERSION ${PROJECT_VERSION}
    SOVERSION ${colwire_soversion})
  colwire_build_on_demand(colwire_cpp)
endfunction()

# Adds colwire::<name>, which a user links, and sets colwire_<name>_public to the target that it stands for.
function(colwire_add_public_target name)
  set(target colwire_${name})
  if(BUILD_SHARED_LIBS)
    set(target colwire_${name}_shared)
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE colwire_cpp)
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  add_library(colwire::${name} ALIAS ${target})
  set(colwire_${name}_public ${target} PARENT_SCOPE)
endfunction()

# Inside another project, `target` is built only if that project uses it.
function(colwire_build_on_demand target)
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT COLWIRE_INSTALL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

function(colwire_limit_exports target version_script)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${version_script}")
  set_target_properties(${target} PROPERTIES LINK_DEPENDS "${version_script}")
endfunction()

# Lets `target` load libcolwire_parquet from the build tree. Linking it would load Arrow at every start.
function(colwire_may_load_parquet target)
  if(TARGET colwire_parquet)
    add_dependencies(${target} colwire_parquet)
    set_property(TARGET ${target} APPEND PROPERTY BUILD_RPATH "${PROJECT_BINARY_DIR}")
  endif()
endfunction()

# Under CMAKE_UNITY_BUILD each folder is one translation unit, which compiles and lints several times faster.
function(colwire_group_sources_by_folder directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${directory}")
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME group)
      if(NOT group STREQUAL simd)  # A Highway kernel includes its own file once for each target.
        set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
      endif()
    endforeach()
  endforeach()
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    colwire_group_sources_by_folder("${child}")
  endforeach()
endfunction()
