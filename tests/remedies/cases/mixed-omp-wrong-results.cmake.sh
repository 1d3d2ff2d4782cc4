# Needs two CPUs.
# The prefix's own libgomp.so.1 is LLVM's runtime, and would hide the fault.
pick ../mkl/lib $mkl2025/lib/lib{mkl_*.so*,iomp5.so,omp.so}
pick ../mkl $mkl2025/include
export MKLROOT=$SCRATCH/mkl
cmake_project 'find_package(OpenMP REQUIRED)' 'find_package(BLAS REQUIRED)' \
  'target_link_options(app PRIVATE -Wl,--no-as-needed)' 'target_link_libraries(app OpenMP::OpenMP_C BLAS::BLAS)'
cmake -B build -DBLA_VENDOR=Intel10_64lp
fails 'cmake --build build && build/app' 'wrong numbers'
doctor check build
