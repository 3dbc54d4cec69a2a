find_package(doctest REQUIRED)
add_library(netc_test_main STATIC main.cpp)
target_link_libraries(netc_test_main PUBLIC doctest::doctest)

# netc_tests(FOLDER LIBRARY ...): one test program from the sources in that folder.
function(netc_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE netc_test_main ${ARGN})
  target_compile_definitions(test_${folder} PRIVATE NETC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_test(NAME ${folder} COMMAND test_${folder})
endfunction()

netc_tests(grammar netc_grammar)
netc_tests(elaborate netc_elaborate)
netc_tests(data netc_data)
netc_tests(store netc_store)
netc_tests(maths netc_llvm)
netc_tests(generated netc_run)
netc_tests(train netc_model)
netc_tests(draw netc_draw netc_elaborate)

# netc_command_tests(FOLDER): the Python tests in that folder, which run the command.
function(netc_command_tests folder)
  add_test(NAME ${folder} COMMAND python3 -B -m unittest WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(${folder} PROPERTIES
    ENVIRONMENT "NETC=$<TARGET_FILE:netc>;PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/cli")
endfunction()

netc_command_tests(cli)
netc_command_tests(examples)
netc_command_tests(docs)
netc_command_tests(formats)
if(TARGET netc_mpi)
  netc_command_tests(mpi)
  set_tests_properties(mpi PROPERTIES RUN_SERIAL ON)  # beside a busy test, each exchange waits for a time slice
endif()
add_test(NAME stages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/draw/stages $<TARGET_FILE:netc>)
add_subdirectory(fuzz)

netc_tests(api netc::netc)
set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
add_custom_command(OUTPUT ${locales}/de_DE.UTF-8/LC_NUMERIC
  COMMAND ${CMAKE_COMMAND} -E make_directory ${locales} COMMAND localedef -i de_DE -f UTF-8 ${locales}/de_DE.UTF-8)
target_sources(test_api PRIVATE ${locales}/de_DE.UTF-8/LC_NUMERIC)
target_include_directories(test_api PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_api PRIVATE NETC_VERSION="${PROJECT_VERSION}" NETC_LOCALES="${locales}")
target_compile_options(test_api PRIVATE -O0)  # all the work is the library's, and this halves the time to build

# These build netc again, as a wheel and inside another project. With this compiler and launcher, the cache serves them.
set(embedding ${CMAKE_CURRENT_BINARY_DIR}/embedding)
add_test(NAME wheel COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/embedding/install_wheel ${embedding})
add_test(NAME embedding COMMAND ${CMAKE_COMMAND} -E env NETC=$<TARGET_FILE:netc> ${embedding}/venv/bin/python -B -m unittest
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/embedding)
set_tests_properties(wheel PROPERTIES FIXTURES_SETUP wheel)
set_tests_properties(embedding PROPERTIES FIXTURES_REQUIRED wheel)
set_tests_properties(wheel embedding PROPERTIES
  ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}")

# Neither is built for the tests. As targets, they have their flags for the linter.
add_subdirectory(bench/predictor)
add_executable(example_host EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/host-cpp/host.cpp)
target_link_libraries(example_host PRIVATE netc::netc)

netc_tests(safety netc::netc ${CMAKE_DL_LIBS})
target_include_directories(test_safety PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(test_safety PRIVATE -O0)
