# Needs large downloads.
conda_environment dpcpp_linux-64=2025.3.2
"$TOOLCHAIN/bin/python" -m pip install --quiet --prefix $SCRATCH/mkl --no-warn-script-location mkl-devel-dpcpp==2025.3.1
export CMAKE_PREFIX_PATH=$SCRATCH/mkl LD_LIBRARY_PATH=$prefix/lib:$SCRATCH/mkl/lib OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors
cat >dot.cpp <<'END'
#include <oneapi/mkl/blas.hpp>
int main() {
  sycl::queue queue(sycl::cpu_selector_v);
  float* numbers = sycl::malloc_shared<float>(3, queue);
  numbers[0] = 3, numbers[1] = 4;
  oneapi::mkl::blas::column_major::dot(queue, 2, numbers, 1, numbers, 1, numbers + 2).wait();
  return numbers[2] != 25;
}
END
printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(app C CXX)' 'find_package(MKL CONFIG REQUIRED)' \
  'add_executable(app dot.cpp)' 'target_link_libraries(app MKL::MKL_SYCL::BLAS)' >CMakeLists.txt
fails 'tree=$(ls -d build-sycl || echo build); cmake -B $tree && cmake --build $tree && $tree/app' 'target was not found'
doctor check --log-only --log $log
fill BUILD_DIR=build NEW_BUILD_DIR=build-sycl
