# The interpreter and its observers. Objects, so that tests can link them without the runtime.
#
# A student's first command waits for this build, so only what runs for every instruction or access
# is fully optimised.
function(find_sources name)
  file(GLOB found CONFIGURE_DEPENDS ${ARGN})
  set(${name} ${found} PARENT_SCOPE)
endfunction()
find_sources(running machine/*.cpp machine/*/*.cpp observers/*.cpp observers/*/*.cpp)
find_sources(following model/atomic_queues.cpp model/caches.cpp model/swap_loops.cpp
             trace/history.cpp trace/lineage.cpp trace/products.cpp trace/recorder.cpp
             trace/tape.cpp trace/tile_recording.cpp)
find_sources(preparing *.cpp card/*.cpp ptx/*.cpp machine/passes/*.cpp machine/call_tree.cpp
             machine/conduct.cpp machine/decoder.cpp machine/given_headers.cpp machine/inlining.cpp
             machine/names.cpp machine/program.cpp)
find_sources(reporting model/*.cpp observers/bad_*.cpp observers/*_event.cpp observers/divergence.cpp
             observers/finding_log.cpp observers/halt.cpp observers/idle_lines.cpp
             observers/race/race_report.cpp)
find_sources(describing trace/*.cpp)
list(REMOVE_ITEM running ${preparing} ${reporting})
list(REMOVE_ITEM reporting ${following})
list(REMOVE_ITEM describing ${following})
add_library(kata_machine OBJECT ${running} ${following})
add_library(kata_launches OBJECT ${preparing} ${reporting})
add_library(kata_trace OBJECT ${describing})
target_compile_options(kata_machine PRIVATE -O2 -fpeel-loops)
target_compile_options(kata_launches PRIVATE -O1)
target_compile_options(kata_trace PRIVATE -Og)

include(CheckCXXSourceRuns)
check_cxx_source_runs([[int main() { return !__builtin_cpu_supports("avx2") ||
                                            !__builtin_cpu_supports("fma"); }]] KATA_USE_AVX2)
list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit_headers)
foreach(target kata_machine kata_launches kata_trace)
  target_link_libraries(${target} PUBLIC kata_events kata_highway PRIVATE kata_taskflow)
  target_compile_definitions(${target} PRIVATE KATA_TOOLKIT_HEADERS="${toolkit_headers}")
  # The host compiler must not fuse a multiply and an add that the PTX keeps apart.
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math
                                           -fno-semantic-interposition)
  if(KATA_USE_AVX2)
    target_compile_options(${target} PRIVATE -march=x86-64-v3)
    target_compile_definitions(${target} PRIVATE HWY_DISABLE_PCLMUL_AES)
  endif()
endforeach()

# Most of a file's time goes on the same standard headers. Files that are compiled as one must not
# share the name of a private helper, and each kind of arithmetic has its own `add`.
set_target_properties(kata_launches kata_trace PROPERTIES UNITY_BUILD "${KATA_UNITY}"
                                                          UNITY_BUILD_BATCH_SIZE 0)
set_target_properties(kata_machine PROPERTIES UNITY_BUILD "${KATA_UNITY}" UNITY_BUILD_MODE GROUP)
function(compile_as_one group)
  find_sources(sources ${ARGN})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
endfunction()
compile_as_one(machine machine/*.cpp machine/grid/*.cpp)
compile_as_one(instructions machine/instructions/*.cpp machine/tensor/*.cpp machine/texture/*.cpp
                            machine/hopper/*.cpp)
compile_as_one(observers observers/*.cpp observers/*/*.cpp ${following})
compile_as_one(integers machine/arithmetic/*.cpp)
compile_as_one(floats machine/arithmetic/*float*.cpp machine/arithmetic/approximate.cpp
                      machine/arithmetic/conversion.cpp)
compile_as_one(halves machine/arithmetic/half.cpp)
compile_as_one(words machine/arithmetic/words.cpp)

# What a program links in place of cudart and cuBLAS.
file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS runtime/*.cpp)
add_library(kata_sim SHARED ${runtime_sources})
# Of an inline function, the linker keeps the first copy: the least optimised objects come last.
target_link_libraries(kata_sim PRIVATE kata_machine kata_launches kata_trace
                               PUBLIC kata_events kata_cuda_headers)
target_link_libraries(kata_sim PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(kata_sim PRIVATE CUDA_ENABLE_DEPRECATED
                                            KATA_TOOLKIT_LIBRARIES="${cuda_libraries}")
target_compile_options(kata_sim PRIVATE -O1)
# Its many small files compile four times faster as one. Only the matrix product needs speed.
set_target_properties(kata_sim PROPERTIES UNITY_BUILD "${KATA_UNITY}" UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(runtime/blas/dense.cpp PROPERTIES COMPILE_OPTIONS -O3)
