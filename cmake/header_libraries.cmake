# Finds the libraries of which we use the headers alone, each as a target kata_NAME. If one is
# missing, `kata` installs them from conda-forge in the build folder.

set(conda_packages doctest=2.5.2 nlohmann_json=3.12.0 libhwy=1.4.0 taskflow=4.0.0)
set(conda_prefix ${PROJECT_BINARY_DIR}/header-libraries)

# `imported` is the target of its CMake package.
function(kata_header_library name imported oldest)
  string(REGEX MATCH "^[^:]*" package ${imported})
  find_package(${package} ${oldest} QUIET HINTS ${conda_prefix})
  if(NOT ${package}_FOUND)
    message(STATUS "Fetching the header libraries from conda-forge")
    find_program(KATA_PYTHON python3 REQUIRED)
    execute_process(COMMAND ${KATA_PYTHON} ${PROJECT_SOURCE_DIR}/kata fetch-headers ${conda_prefix}
                            ${conda_packages} COMMAND_ERROR_IS_FATAL ANY)
    find_package(${package} ${oldest} REQUIRED HINTS ${conda_prefix})
  endif()
  get_target_property(folders ${imported} INTERFACE_INCLUDE_DIRECTORIES)
  add_library(kata_${name} INTERFACE)
  target_include_directories(kata_${name} SYSTEM INTERFACE ${folders})
endfunction()

kata_header_library(doctest doctest::doctest 2.4.8)
kata_header_library(json nlohmann_json::nlohmann_json 3.11)
kata_header_library(highway hwy::hwy 1.2)
kata_header_library(taskflow Taskflow::Taskflow 4.0)
