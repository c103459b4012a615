# Shared, so that it reads its environment before the student's static constructors run.
add_library(kata_report SHARED channel.cpp host_stack.cpp)
target_link_libraries(kata_report PUBLIC kata_settings nlohmann_json::nlohmann_json)
target_compile_options(kata_report PRIVATE -O1)
