set(recording ${CMAKE_CURRENT_BINARY_DIR}/recording)
file(ARCHIVE_EXTRACT INPUT ${folder}/h100.tar.xz DESTINATION ${recording})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/h100.tar.xz)
target_compile_definitions(test_differential PRIVATE KATA_RECORDING="${recording}")

# Needed only to make a new recording: see record.py.
add_executable(record_answers EXCLUDE_FROM_ALL ${folder}/recorder/recorder.cpp ${folder}/cases.cpp
                                               ${folder}/disagreements.cpp)
target_compile_options(record_answers PRIVATE -O2)
target_link_libraries(record_answers PRIVATE kata_machine_archive CUDA::cudart)
