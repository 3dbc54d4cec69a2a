# A module of its own, so that netc starts without MPI, and a plain run does not load it.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_FOUND)
  message(STATUS "MPI was not found, so this netc will train in one process only")
  return()
endif()

add_library(netc_mpi MODULE module.cpp)
target_include_directories(netc_mpi PRIVATE ${PROJECT_SOURCE_DIR} ../include)
target_link_libraries(netc_mpi PRIVATE MPI::MPI_CXX)
set_target_properties(netc_mpi PROPERTIES
  PREFIX "" OUTPUT_NAME netc-mpi LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(netc netc_mpi)
