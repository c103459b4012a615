# Every compiler flag that is not particular to one target. The grader compiles and links a
# student's file itself, with what it reads from the toolchain.json that is written here.

set(KATA_WARNING_FLAGS -Wall -Wextra -Wno-missing-field-initializers)
if(KATA_SANITIZE STREQUAL thread)
  set(KATA_SANITIZER_FLAGS -fsanitize=thread -g1)
elseif(KATA_SANITIZE)
  # A program may pass any number as one of CUDA's enums, and must get an error for it.
  set(KATA_SANITIZER_FLAGS -fsanitize=address,undefined -fno-sanitize=enum
                           -fno-sanitize-recover=undefined -g1)
endif()

# GCC spends a twelfth of its time on collecting garbage, unless it may keep up to 1 GiB.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(--param=ggc-min-heapsize=1048576)
endif()

# A seed must give the inputs, and an answer the results, that they give on x86-64. A kernel's
# `char` has the sign of the host's.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(KATA_PORTABLE_FLAGS -ffp-contract=off -fsigned-char)
endif()

# The simulator's description of its target says what to compile for.
set(target_source ${PROJECT_SOURCE_DIR}/harness/simulator/card/target.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${target_source})
file(STRINGS ${target_source} target_line REGEX "int default_capability = [0-9]+")
string(REGEX MATCH "[0-9]+" capability "${target_line}")

# -g1 lets addr2line name the host line of a launch or a copy. With DWARF 5, binutils 2.40 names
# the wrong file inside templates and inline functions. The simulator reads plain PTX.
set(nvcc_common -std=c++17 -ccbin ${CMAKE_CXX_COMPILER} --expt-relaxed-constexpr -DNVTX_DISABLE
                -Wno-deprecated-gpu-targets -Xcompiler -gdwarf-4,-g1)
foreach(flag IN LISTS KATA_PORTABLE_FLAGS)
  list(APPEND nvcc_common -Xcompiler ${flag})
endforeach()
# Without its own assertions, <cuda_pipeline.h> leaves a bad copy for the simulator to explain.
# With -fwrapv, a size that overflows in the host code does so whatever the compiler simplifies.
# Warning 175 is of a constant subscript outside its array, which no run can see in a local one.
set(nvcc_debug -c -G -Xcompiler -fwrapv
               -gencode arch=compute_${capability},code=compute_${capability}
               -Xfatbin -compress=false --diag-warn=175 -D_CUDA_PIPELINE_DEBUG=0)
set(nvcc_optimised -ptx -lineinfo -arch=compute_${capability})
# The host code of a whole program. At -Og a loop over a std::vector runs four times as fast, and
# the next three flags keep every load, on its own line. Higher levels merge what findings name.
# -g2 gives the bounds of the variables in its stack.
set(nvcc_program -Xcompiler -fno-lto,-O0)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set(nvcc_program -Xcompiler -fno-lto,-fstack-reuse=none,-g2,-fno-var-tracking
                   -Xcompiler -Og,-fnon-call-exceptions,-fno-delete-dead-exceptions,-fno-tree-ter)
endif()
set(nvcc_gpu -c -O2 -g -lineinfo)
set(ptxas_flags -arch=sm_${capability} -v)
# Checking what our own libraries need would double the time of each link.
set(link_flags -pthread -ldl -Wl,--allow-shlib-undefined ${KATA_SANITIZER_FLAGS})

foreach(flags nvcc_common nvcc_debug nvcc_optimised nvcc_program nvcc_gpu ptxas_flags link_flags)
  list(JOIN ${flags} "\", \"" ${flags})
endforeach()
# nvcc says where it looks for ptxas, which in conda-forge's toolkit is not where CMake expects.
execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -ccbin ${CMAKE_CXX_COMPILER} --dryrun -E
                        -x cu /dev/null ERROR_VARIABLE nvcc_steps)
string(REGEX MATCH "#\\$ PATH=([^\n]*)" nvcc_path "${nvcc_steps}")
string(REPLACE ":" ";" nvcc_path "${CMAKE_MATCH_1}")
find_program(KATA_PTXAS ptxas PATHS ${nvcc_path} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
file(REAL_PATH ${KATA_PTXAS} ptxas)
get_target_property(cudart CUDA::cudart IMPORTED_LOCATION)
get_filename_component(cuda_libraries ${cudart} DIRECTORY)
list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_headers)
file(CONFIGURE OUTPUT toolchain.json @ONLY CONTENT [[{
  "cxx": "@CMAKE_CXX_COMPILER@",
  "nvcc": "@CUDAToolkit_NVCC_EXECUTABLE@",
  "ptxas": "@ptxas@",
  "cuda_version": "@CUDAToolkit_VERSION@",
  "cuda_headers": "@cuda_headers@",
  "cuda_libraries": "@cuda_libraries@",
  "libraries": "@CMAKE_LIBRARY_OUTPUT_DIRECTORY@",
  "common_flags": ["@nvcc_common@"],
  "debug_flags": ["@nvcc_debug@"],
  "optimised_flags": ["@nvcc_optimised@"],
  "program_flags": ["@nvcc_program@"],
  "gpu_flags": ["@nvcc_gpu@"],
  "ptxas_flags": ["@ptxas_flags@"],
  "link_flags": ["@link_flags@"]
}
]])
