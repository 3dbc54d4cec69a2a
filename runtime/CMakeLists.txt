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

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(netc ${command_sources})
target_link_libraries(netc PRIVATE netc_host CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(netc PRIVATE NETC_VERSION="${PROJECT_VERSION}")
set_target_properties(netc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Relocating LLVM's tables would take a quarter of a short run.
target_link_options(netc PRIVATE $<$<PLATFORM_ID:Linux>:-no-pie>)
