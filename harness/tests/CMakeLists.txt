# One doctest executable, test_AREA, for each folder AREA that holds a *_test.cpp.
#
# It is built from all the folder's .cpp files and linked with the simulator's core. A folder that
# needs other libraries says `set(libraries ...)` in its own area.cmake. KATA_TEST_DATA names the
# folder, for tests that read files.
add_library(kata_test_main OBJECT main.cpp)
target_link_libraries(kata_test_main PUBLIC kata_doctest kata_settings)

# An archive, so that a test links only the objects that it uses.
add_library(kata_machine_archive STATIC $<TARGET_OBJECTS:kata_machine>
                                        $<TARGET_OBJECTS:kata_launches>
                                        $<TARGET_OBJECTS:kata_trace>)
target_link_libraries(kata_machine_archive PUBLIC kata_events kata_highway)

file(GLOB test_sources CONFIGURE_DEPENDS */*_test.cpp)
list(TRANSFORM test_sources REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)

foreach(folder IN LISTS folders)
  get_filename_component(area ${folder} NAME)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${area} ${sources})
  target_compile_definitions(test_${area} PRIVATE KATA_TEST_DATA="${folder}"
                                                  DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
  set_target_properties(test_${area} PROPERTIES UNITY_BUILD "${KATA_UNITY}" UNITY_BUILD_BATCH_SIZE 0)
  set(libraries kata_machine_archive)
  include(${folder}/area.cmake OPTIONAL)
  target_link_libraries(test_${area} PRIVATE kata_test_main ${libraries})
  add_test(NAME ${area} COMMAND test_${area})
endforeach()
