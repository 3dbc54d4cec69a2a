find_package(ZLIB REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET GLOBAL libzip)
netc_component(netc_data FOLDERS . USES netc_graph PkgConfig::utf8proc PkgConfig::libzip ZLIB::ZLIB Threads::Threads)

# At -O2, GCC leaves the loops that convert whole rows scalar.
target_compile_options(netc_data PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
