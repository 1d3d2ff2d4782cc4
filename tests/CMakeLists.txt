add_custom_target(tests)
add_subdirectory(portable)
# The other tests drive Linux's own tools, even those that are about another system.
if(NOT LINUX)
  return()
endif()

find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC mkldoctor_core GTest::gmock LIEF::LIEF)

set_target_properties(test_support PROPERTIES UNITY_BUILD ${MKLDOCTOR_UNITY_BUILD})

# Each directory that holds *_test.cpp files is one test program, named <directory>_tests.
file(GLOB test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM test_files REPLACE "/.*" "" OUTPUT_VARIABLE areas)
list(REMOVE_DUPLICATES areas)
foreach(area IN LISTS areas)
  file(GLOB area_sources CONFIGURE_DEPENDS ${area}/*.cpp)
  add_executable(${area}_tests ${area_sources})
  target_link_libraries(${area}_tests PRIVATE test_support GTest::gmock_main)
  set_target_properties(${area}_tests PROPERTIES UNITY_BUILD ${MKLDOCTOR_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  add_dependencies(${area}_tests mkldoctor)
  add_dependencies(tests ${area}_tests)
  set(properties TIMEOUT 900)
  if(area STREQUAL package)
    list(APPEND properties RESOURCE_LOCK build_directory) # each installs from it
  endif()
  gtest_discover_tests(${area}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       TEST_PREFIX ${area}. PROPERTIES ${properties})
endforeach()

# Tests spend their time in other programs, so optimising them would only slow the build.
target_compile_options(test_support PUBLIC -O0)

set(MKLDOCTOR_TOOLCHAIN "" CACHE PATH "A prefix with clang, lld, patchelf and Python for the tests")
set(MKLDOCTOR_INSTALLS "" CACHE PATH "Where scripts/fetch-installs put the real installs")
set_source_files_properties(
  support/places.cpp
  PROPERTIES COMPILE_DEFINITIONS
             "SOURCE_DIRECTORY=\"${CMAKE_SOURCE_DIR}\";BUILD_DIRECTORY=\"${CMAKE_BINARY_DIR}\";TOOLCHAIN_DIRECTORY=\"${MKLDOCTOR_TOOLCHAIN}\";INSTALLS_DIRECTORY=\"${MKLDOCTOR_INSTALLS}\""
)
