# Needs a Debian 12 of its own.
# Debian builds oneDNN for OpenCL, and its package does not depend on OpenCL's development files.
sudo apt-get update
sudo apt-get purge ocl-icd-opencl-dev opencl-c-headers
sudo apt-get install libdnnl-dev
onednn_project
fails 'cmake -B build && cmake --build build && build/app' 'Could NOT find OpenCL'
doctor check --log $log
