cmake_minimum_required(VERSION 3.25)
project(mkldoctor VERSION 0.1.0 LANGUAGES C CXX)

option(MKLDOCTOR_TESTS "Build the tests" ON)
option(MKLDOCTOR_UNITY_BUILD "Compile each directory as one unit" ON)
option(MKLDOCTOR_SANITIZE "Build mkldoctor with AddressSanitizer and UBSan" OFF)
option(MKLDOCTOR_FUZZ "Build the libFuzzer program, which needs clang" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(MSVC)
  add_compile_options(/utf-8 /bigobj)
  add_compile_definitions(NOMINMAX _CRT_SECURE_NO_WARNINGS)
else()
  add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
endif()
if(WIN32)
  enable_language(RC)
endif()

set(THREADS_PREFER_PTHREAD_FLAG ON) # or a second configure changes the flags, and all is compiled again
find_package(CLI11 2.4 REQUIRED)
find_package(fmt 10 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CURL 7.85 REQUIRED)
find_package(LibArchive 3.6 REQUIRED)
find_package(LIEF 0.17 REQUIRED)
find_package(simdutf REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)

# The build tree is laid out as an install is, so the programs find each other the same way in both.
set(helper_directory libexec/mkldoctor)

file(GLOB_RECURSE data_files CONFIGURE_DEPENDS data/*.json)
set(embedded_data ${CMAKE_BINARY_DIR}/embedded_data.cpp)
add_custom_command(
  OUTPUT ${embedded_data}
  COMMAND ${CMAKE_COMMAND} -DDIRECTORY=${CMAKE_SOURCE_DIR}/data -DOUTPUT=${embedded_data}
          -P ${CMAKE_SOURCE_DIR}/cmake/embed_data.cmake
  DEPENDS ${data_files} cmake/embed_data.cmake
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/main\\.cpp$")
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "/src/system/posix/")
else()
  list(FILTER sources EXCLUDE REGEX "/src/system/windows/")
endif()
if(NOT LINUX)
  list(FILTER sources EXCLUDE REGEX "/src/system/linux/")
endif()
if(NOT APPLE)
  list(FILTER sources EXCLUDE REGEX "/src/system/macos/")
endif()
add_library(mkldoctor_core STATIC ${sources} ${embedded_data})
target_include_directories(mkldoctor_core PUBLIC src)
target_compile_definitions(mkldoctor_core PRIVATE CLI11_COMPILE PCRE2_CODE_UNIT_WIDTH=8
                                                  MKLDOCTOR_VERSION="${PROJECT_VERSION}")
target_link_libraries(
  mkldoctor_core
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE CLI11::CLI11 CURL::libcurl LibArchive::LibArchive LIEF::LIEF PkgConfig::PCRE2 simdutf::simdutf
          Threads::Threads tomlplusplus::tomlplusplus)
if(WIN32)
  include(cmake/windows.cmake)
else()
  find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
  target_link_libraries(mkldoctor_core PRIVATE OpenSSL::Crypto)
endif()

# Most of a file's compile time goes on templates that its neighbours use too, so each directory is compiled as one unit.
# scripts/lint reads each file alone, and so proves its includes.
set_target_properties(mkldoctor_core PROPERTIES UNITY_BUILD ${MKLDOCTOR_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
file(STRINGS cmake/compiled_alone.txt patterns) # their names would clash
list(JOIN patterns | compiled_alone)
list(FILTER sources EXCLUDE REGEX "${compiled_alone}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cmake/compiled_alone.txt)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH directory)
  cmake_path(RELATIVE_PATH directory BASE_DIRECTORY ${CMAKE_SOURCE_DIR}/src)
  string(MAKE_C_IDENTIFIER ${directory} group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()

# The launcher is static and the probe loads the user's libraries, so neither can be sanitised.
if(MKLDOCTOR_SANITIZE)
  target_compile_definitions(mkldoctor_core PRIVATE _GLIBCXX_ASSERTIONS)
  target_compile_options(mkldoctor_core PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all -g1)
  target_link_options(mkldoctor_core PUBLIC -fsanitize=address,undefined)
  target_sources(mkldoctor_core INTERFACE ${CMAKE_SOURCE_DIR}/tests/support/sanitizer_options.c)
endif()

add_executable(mkldoctor src/main.cpp)
target_link_libraries(mkldoctor PRIVATE mkldoctor_core)
set_target_properties(mkldoctor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
if(WIN32)
  # Visual C++ takes a manifest as it is; MinGW needs a resource script.
  target_sources(mkldoctor PRIVATE src/system/windows/mkldoctor.$<IF:$<BOOL:${MSVC}>,manifest,rc>)
endif()
if(LINUX AND MKLDOCTOR_TOOLCHAIN)
  include(cmake/small_program.cmake)
endif()
# conda's compiler adds an RPATH of its own, which code that runs beside the user's libraries must not have.
file(GENERATE OUTPUT remove_rpath.cmake CONTENT "file(RPATH_REMOVE FILE \"\${FILE}\")")
function(remove_rpath target)
  add_custom_command(
    TARGET ${target} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -DFILE=$<TARGET_FILE:${target}> -P ${CMAKE_BINARY_DIR}/remove_rpath.cmake
    VERBATIM)
endfunction()

if(LINUX)
  add_subdirectory(src/launcher)
  add_subdirectory(src/tracer)
endif()
add_subdirectory(src/probe)

include(cmake/install.cmake)

if(MKLDOCTOR_FUZZ)
  include(tests/fuzz/libfuzzer/fuzzer.cmake)
endif()

if(MKLDOCTOR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
