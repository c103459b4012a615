# Shared, so that it reads its environment before the student's static constructors run.
add_library(kata_report SHARED channel.cpp host_stack.cpp last_words.cpp)
target_link_libraries(kata_report PUBLIC kata_settings kata_json PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(kata_report PRIVATE -O1)
