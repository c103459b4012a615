# Finds the libraries of which we use the headers alone, each as a target kata_NAME. One that is
# missing is installed in the build folder: from conda-forge if there is a conda client, and as a
# last resort from its own repository.
include(FetchContent)

# `imported` is the target of its CMake package; `headers` is the folder in its source archive.
function(kata_header_library name imported oldest conda_name pinned archive headers)
  string(REGEX MATCH "^[^:]*" package ${imported})
  set(prefix ${PROJECT_BINARY_DIR}/_deps/${conda_name}-${pinned})
  find_package(${package} ${oldest} QUIET HINTS ${prefix})

  find_program(KATA_CONDA NAMES micromamba mamba conda)
  if(NOT ${package}_FOUND AND KATA_CONDA)
    message(STATUS "Fetching ${name} ${pinned} from conda-forge")
    file(REMOVE_RECURSE ${prefix})
    execute_process(COMMAND ${KATA_CONDA} create --yes --quiet --no-deps --prefix ${prefix}
                            --override-channels --channel conda-forge ${conda_name}=${pinned})
    find_package(${package} ${oldest} QUIET HINTS ${prefix})
  endif()

  if(${package}_FOUND)
    get_target_property(folders ${imported} INTERFACE_INCLUDE_DIRECTORIES)
  else()
    message(STATUS "Fetching ${name} ${pinned} from ${archive}")
    # A folder that does not exist, so that the library's own build is left out.
    FetchContent_Declare(${name} URL ${archive} SOURCE_SUBDIR headers-alone)
    FetchContent_MakeAvailable(${name})
    set(folders ${${name}_SOURCE_DIR}/${headers})
  endif()
  add_library(kata_${name} INTERFACE)
  target_include_directories(kata_${name} SYSTEM INTERFACE ${folders})
endfunction()

kata_header_library(doctest doctest::doctest 2.4.8 doctest 2.5.2
                    https://github.com/doctest/doctest/archive/refs/tags/v2.5.2.tar.gz .)
kata_header_library(json nlohmann_json::nlohmann_json 3.11 nlohmann_json 3.12.0
                    https://github.com/nlohmann/json/archive/refs/tags/v3.12.0.tar.gz include)
kata_header_library(highway hwy::hwy 1.2 libhwy 1.4.0
                    https://github.com/google/highway/archive/refs/tags/1.4.0.tar.gz .)
kata_header_library(taskflow Taskflow::Taskflow 4.0 taskflow 4.0.0
                    https://github.com/taskflow/taskflow/archive/refs/tags/v4.0.0.tar.gz .)
