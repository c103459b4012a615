# Finds doctest and nlohmann/json. One that is missing is installed in the build folder: from
# conda-forge if there is a conda client, and as a last resort from its own repository.
include(FetchContent)

function(kata_header_library name oldest pinned repository)
  set(prefix ${PROJECT_BINARY_DIR}/_deps/${name}-${pinned})
  find_package(${name} ${oldest} QUIET HINTS ${prefix})

  find_program(KATA_CONDA NAMES micromamba mamba conda)
  if(NOT ${name}_FOUND AND KATA_CONDA)
    message(STATUS "Fetching ${name} ${pinned} from conda-forge")
    file(REMOVE_RECURSE ${prefix})
    execute_process(COMMAND ${KATA_CONDA} create --yes --quiet --no-deps --prefix ${prefix}
                            --override-channels --channel conda-forge ${name}=${pinned})
    find_package(${name} ${oldest} QUIET HINTS ${prefix})
  endif()

  if(NOT ${name}_FOUND)
    message(STATUS "Fetching ${name} ${pinned} from ${repository}")
    FetchContent_Declare(${name} URL ${repository}/archive/refs/tags/v${pinned}.tar.gz)
    FetchContent_MakeAvailable(${name})
  endif()
endfunction()

set(DOCTEST_WITH_MAIN_IN_STATIC_LIB OFF CACHE INTERNAL "")
set(JSON_SystemInclude ON CACHE INTERNAL "")
kata_header_library(doctest 2.4.8 2.5.2 https://github.com/doctest/doctest)
kata_header_library(nlohmann_json 3.11 3.12.0 https://github.com/nlohmann/json)
