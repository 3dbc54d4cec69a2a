pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)
netc_component(netc_grammar FOLDERS . USES PkgConfig::utf8proc)

# std.net is built in, as a raw string literal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS std.net)
file(READ std.net standard_library)
file(CONFIGURE OUTPUT std.net.inc CONTENT "R\"net(@standard_library@)net\"\n" @ONLY)
target_include_directories(netc_grammar PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
