# A user's project. It builds one program for each component in USE, against an installed or a fetched colwire.
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

if(GIT_URL)
  set(COLWIRE_COMPONENTS ${USE})
  include(FetchContent)
  FetchContent_Declare(colwire GIT_REPOSITORY "${GIT_URL}" GIT_TAG "${GIT_TAG}")
  FetchContent_MakeAvailable(colwire)
else()
  find_package(colwire 0.1 REQUIRED COMPONENTS ${USE})
endif()

foreach(component IN LISTS USE)
  add_executable(${component} ${component}.cpp)
  target_link_libraries(${component} PRIVATE colwire::${component})
endforeach()
