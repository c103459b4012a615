# The part of the check's libraries that talks to the runner.
add_library(kata_judge OBJECT copies.cpp forward.cpp guard.cpp own_memory.cpp process.cpp proxy.cpp
                              runner.cpp stand_in.cpp symbols.cpp window.cpp)
add_library(kata_judge_on_simulator OBJECT on_simulator.cpp)
add_library(kata_judge_on_gpu OBJECT EXCLUDE_FROM_ALL on_gpu.cpp gpu_calls.cpp
                                     ../simulator/runtime/static_variables.cpp)
foreach(target kata_judge kata_judge_on_simulator kata_judge_on_gpu)
  target_link_libraries(${target} PUBLIC kata_events kata_cuda_headers ${CMAKE_DL_LIBS})
  target_compile_options(${target} PRIVATE -O1)
  set_target_properties(${target} PROPERTIES UNITY_BUILD "${KATA_UNITY}" UNITY_BUILD_BATCH_SIZE 0)
endforeach()
