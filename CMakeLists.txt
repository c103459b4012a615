cmake_minimum_required(VERSION 3.22)
project(cuda_katas LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(CUDAToolkit 12 REQUIRED)
find_package(doctest REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_library(kata_settings INTERFACE)
target_include_directories(kata_settings INTERFACE ${PROJECT_SOURCE_DIR}/harness)
target_compile_options(kata_settings INTERFACE -Wall -Wextra -Wno-missing-field-initializers)

add_library(kata_cuda_headers INTERFACE)
target_include_directories(kata_cuda_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})

enable_testing()
add_subdirectory(harness/report)
add_subdirectory(harness/simulator)
