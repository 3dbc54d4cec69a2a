# Built by pip, through scikit-build-core. The module holds the whole library, so the wheel needs no other file of netc.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind REQUIRED CONFIG)

nanobind_add_module(_core NOMINSIZE module.cpp predictor.cpp)
target_include_directories(_core PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(_core PRIVATE netc_api)
netc_export_only(_core PyInit__core)

install(TARGETS _core LIBRARY DESTINATION netc)
install(TARGETS netc RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
