# On Linux bin/mkldoctor is a static launcher, and the program proper is beside the probe.
add_executable(mkldoctor_launcher launcher.c)
target_compile_options(mkldoctor_launcher PRIVATE -ffreestanding -fno-stack-protector -fno-lto)
target_link_options(mkldoctor_launcher PRIVATE -static -nostdlib)
set_target_properties(mkldoctor_launcher PROPERTIES OUTPUT_NAME mkldoctor
                                                    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
set_target_properties(mkldoctor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${helper_directory})
add_dependencies(mkldoctor mkldoctor_launcher)
