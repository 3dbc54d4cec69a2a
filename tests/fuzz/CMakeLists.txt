# Every build compiles the fuzz targets, which keeps them in step with the code. The `fuzz` preset links them.
option(NETC_FUZZ "Link the fuzz targets with libFuzzer" OFF)

function(netc_fuzz name)
  if(NETC_FUZZ)
    add_executable(fuzz_${name})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT)
  endif()
  target_sources(fuzz_${name} PRIVATE ${name}.cpp entry.cpp)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
endfunction()

netc_fuzz(net netc_elaborate)
netc_fuzz(data netc_data)
netc_fuzz(model netc_store)
