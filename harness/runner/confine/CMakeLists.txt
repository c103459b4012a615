add_executable(kata_confine EXCLUDE_FROM_ALL main.cpp landlock.cpp system_calls.cpp)
target_include_directories(kata_confine PRIVATE ${PROJECT_SOURCE_DIR}/harness)
target_compile_options(kata_confine PRIVATE ${KATA_WARNING_FLAGS})
set_target_properties(kata_confine PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                                              UNITY_BUILD "${KATA_UNITY}")
