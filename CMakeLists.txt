cmake_minimum_required(VERSION 3.25)
project(netc VERSION 0.1.0 DESCRIPTION "A compiler for network functions" LANGUAGES C CXX)

option(NETC_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(NETC_MPI "Train with MPI, if it is found" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
add_compile_options(-Wall -Wextra -Wno-sign-compare -Wno-missing-field-initializers)

include(GNUInstallDirs)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

# netc_component(NAME FOLDERS ... USES ...): a static library of the sources in those folders.
# USES lists all that it may include, which keeps the includes pointing one way.
function(netc_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;USES")
  list(TRANSFORM arg_FOLDERS APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC fmt::fmt ${arg_USES})
endfunction()

add_subdirectory(grammar)
add_subdirectory(compiler)
add_subdirectory(runtime)

if(NOT SKBUILD)
  include(cmake/Install.cmake)
endif()

if(NETC_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
