add_subdirectory(data)
add_subdirectory(store)
netc_component(netc_run FOLDERS run USES netc_compiler netc_data Threads::Threads)
# At -O2, GCC leaves the loops over the patterns of a tile scalar.
target_compile_options(netc_run PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
netc_component(netc_train FOLDERS train USES netc_run)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
target_link_libraries(netc_train PRIVATE Eigen3::Eigen)
target_compile_definitions(netc_train PRIVATE EIGEN_NO_DEBUG EIGEN_MPL2_ONLY)
netc_component(netc_model FOLDERS model USES netc_train netc_store netc_draw)
netc_component(netc_host FOLDERS host USES netc_model)
find_package(nlohmann_json REQUIRED)
netc_component(netc_report FOLDERS report USES netc_model nlohmann_json::nlohmann_json)

# The C API. The shared library, the command and the Python module each hold it.
file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp)
add_library(netc_api OBJECT ${api_sources})
target_include_directories(netc_api PUBLIC include)
target_link_libraries(netc_api PRIVATE netc_host netc_report)
target_compile_definitions(netc_api PRIVATE NETC_VERSION="${PROJECT_VERSION}")

# netc_export_only(TARGET PATTERN): hides every other symbol, so that the library lives beside another LLVM.
function(netc_export_only target pattern)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${pattern}; local: *; };\n")
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
endfunction()

add_library(netc_library SHARED)
add_library(netc::netc ALIAS netc_library)
target_link_libraries(netc_library PRIVATE netc_api)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")  # a sanitizer's functions are in the program
  target_link_options(netc_library PRIVATE LINKER:--no-undefined)
endif()
target_compile_features(netc_library INTERFACE cxx_std_20)
target_include_directories(netc_library INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
netc_export_only(netc_library netc_*)
set_target_properties(netc_library PROPERTIES
  OUTPUT_NAME netc EXPORT_NAME netc LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

find_package(CLI11 REQUIRED)
file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(netc ${command_sources})
target_include_directories(netc PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(netc PRIVATE netc_api CLI11::CLI11 fmt::fmt ${CMAKE_DL_LIBS})
file(RELATIVE_PATH to_modules ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/netc)
set_source_files_properties(cli/processes.cpp PROPERTIES COMPILE_DEFINITIONS NETC_MODULE_FOLDER="${to_modules}")
set_source_files_properties(cli/harmless.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(netc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Relocating LLVM's tables would take a quarter of a short run.
target_link_options(netc PRIVATE $<$<PLATFORM_ID:Linux>:-no-pie>)

if(SKBUILD)
  add_subdirectory(python)
elseif(NETC_MPI)
  add_subdirectory(mpi)
endif()
