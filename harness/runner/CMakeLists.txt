find_program(KATA_PYTHON python3 REQUIRED)

add_library(kata_wire OBJECT wire/mailbox.cpp)
target_link_libraries(kata_wire PUBLIC kata_settings)
target_compile_options(kata_wire PRIVATE -O1)

# Both ends of every forwarded call. The script leaves alone a file that would not change.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/api.cpp ${CMAKE_CURRENT_BINARY_DIR}/stand_ins.cpp)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${KATA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/generate_api.py . $<TARGET_FILE:kata_sim>
          ${CMAKE_NM} ${CMAKE_CXX_COMPILER} -I${cuda_headers}
  DEPENDS generate_api.py kata_sim
  VERBATIM)
add_custom_target(kata_generated_api DEPENDS ${generated})
set_source_files_properties(${generated} PROPERTIES COMPILE_OPTIONS -w)
add_library(kata_api OBJECT ${CMAKE_CURRENT_BINARY_DIR}/api.cpp)
target_link_libraries(kata_api PRIVATE kata_settings kata_cuda_headers)

# What only the process that owns a host pointer can tell about it.
set(runtime ${PROJECT_SOURCE_DIR}/harness/simulator/runtime)
add_library(
  kata_runner SHARED
  cuda_calls.cpp
  entry_points.cpp
  judge_link.cpp
  signals.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/stand_ins.cpp
  ${runtime}/driver_errors.cpp
  ${runtime}/faults.cpp
  ${runtime}/host_buffers.cpp
  ${runtime}/static_variables.cpp
  ${PROJECT_SOURCE_DIR}/harness/events/host_stack.cpp)
target_link_libraries(kata_runner PRIVATE kata_wire kata_cuda_headers ${CMAKE_DL_LIBS})
set_target_properties(kata_runner PROPERTIES UNITY_BUILD "${KATA_UNITY}" UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(kata_runner PRIVATE CUDA_ENABLE_DEPRECATED)
# These are on the path from a GPU's reply to the end of a timed call.
set_source_files_properties(judge_link.cpp cuda_calls.cpp PROPERTIES COMPILE_OPTIONS -O1)
# Its own calls must not go to a function of the same name that an answer happens to define.
target_link_options(kata_runner PRIVATE -Wl,-Bsymbolic)
add_dependencies(kata_api kata_generated_api)
add_dependencies(kata_runner kata_generated_api)

add_subdirectory(confine)
