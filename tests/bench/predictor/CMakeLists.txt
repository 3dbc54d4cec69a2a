add_executable(bench_predictor EXCLUDE_FROM_ALL main.cpp batches.cpp eigen.cpp fann.cpp onnx.cpp)
target_include_directories(bench_predictor PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(bench_predictor PRIVATE -O3 -march=native -DNDEBUG -w)  # GCC 12 warns of its own AVX-512 headers
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
target_link_libraries(bench_predictor PRIVATE netc::netc Eigen3::Eigen fmt::fmt)

find_library(fann floatfann NO_CACHE)
if(fann)
  target_link_libraries(bench_predictor PRIVATE ${fann})
  target_compile_definitions(bench_predictor PRIVATE WITH_FANN)
endif()

if(onnxruntime_folder)
  find_path(onnxruntime_headers onnxruntime_cxx_api.h REQUIRED NO_CACHE
            HINTS ${onnxruntime_folder}/include PATH_SUFFIXES onnxruntime onnxruntime/core/session)
  target_include_directories(bench_predictor SYSTEM PRIVATE ${onnxruntime_headers})
  target_link_libraries(bench_predictor PRIVATE ${onnxruntime_folder}/lib/libonnxruntime.so)
  target_compile_definitions(bench_predictor PRIVATE WITH_ONNXRUNTIME)
  # It may bring a newer C++ library than the linker sees.
  target_link_options(bench_predictor PRIVATE LINKER:--allow-shlib-undefined)
endif()
