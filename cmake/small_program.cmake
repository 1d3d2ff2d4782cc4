# For the build in the environment of environment.yml, which is the one that is packed.

# Shared, libarchive needs every library that any of its formats does, ICU and the GPL's LZO among them. Of a static
# library, only what is used is linked.
set(static ${MKLDOCTOR_TOOLCHAIN}/lib)
set_target_properties(
  LibArchive::LibArchive
  PROPERTIES IMPORTED_LOCATION ${static}/libarchive.a
             INTERFACE_LINK_LIBRARIES
             "${static}/libzstd.a;${static}/liblzma.a;${static}/libbz2.a;${static}/libz.a;OpenSSL::Crypto")
set_target_properties(PkgConfig::PCRE2 PROPERTIES INTERFACE_LINK_LIBRARIES ${static}/libpcre2-8.a)
target_link_options(mkldoctor PRIVATE -fuse-ld=lld LINKER:--gc-sections,--icf=all,-O2,--exclude-libs,ALL)

# The linker drops libcurl and libcrypto, since these files define all that is used of them.
target_sources(mkldoctor PRIVATE src/system/linux/lazy_libcrypto.c src/system/linux/lazy_libcurl.c)
set_target_properties(mkldoctor PROPERTIES C_VISIBILITY_PRESET hidden) # or libssl would call them
target_include_directories(mkldoctor SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
target_link_libraries(mkldoctor PRIVATE ${CMAKE_DL_LIBS})
target_link_options(mkldoctor PRIVATE LINKER:--as-needed)

# Nearly all of the time is spent in a few directories. The rest is compiled for size.
target_compile_options(mkldoctor_core PRIVATE -ffunction-sections -fdata-sections $<$<CONFIG:Release>:-Os>)
set(hot_directories loader logs mkl process rules system_posix util vfs)
foreach(directory IN LISTS hot_directories)
  set_source_files_properties(${CMAKE_BINARY_DIR}/CMakeFiles/mkldoctor_core.dir/Unity/unity_${directory}_cxx.cxx
                              PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
endforeach()
set_property(SOURCE src/binary/elf_symbols.cpp PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
# Of a template that both kinds instantiate, the linker keeps the copy that it sees first.
list(JOIN hot_directories | hot)
target_sources(mkldoctor PRIVATE "$<FILTER:$<TARGET_OBJECTS:mkldoctor_core>,INCLUDE,/unity_(${hot})_cxx>")
