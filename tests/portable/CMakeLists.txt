# The one test that every system runs. The sample program cannot find its library, which is in a directory nearby.
set(sample ${CMAKE_CURRENT_BINARY_DIR}/sample)
add_library(sample_mklml SHARED mklml.c)
set_target_properties(sample_mklml PROPERTIES OUTPUT_NAME mklml$<$<PLATFORM_ID:Linux>:_gnu>
                                              LIBRARY_OUTPUT_DIRECTORY ${sample}/lib RUNTIME_OUTPUT_DIRECTORY ${sample}/lib)
if(WIN32)
  set_target_properties(sample_mklml PROPERTIES PREFIX "")
endif()
add_executable(sample_app app.c)
target_link_libraries(sample_app PRIVATE sample_mklml)
set_target_properties(sample_app PROPERTIES OUTPUT_NAME app RUNTIME_OUTPUT_DIRECTORY ${sample}/bin SKIP_BUILD_RPATH ON)
add_dependencies(tests sample_app)

find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME portable.Commands COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/commands.py ${sample}
                                          ${CMAKE_BINARY_DIR}/bin/mkldoctor${CMAKE_EXECUTABLE_SUFFIX})
endif()
