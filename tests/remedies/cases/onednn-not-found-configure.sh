conda_environment zlib
onednn_project
fails 'cmake -B build && cmake --build build && build/app' 'Configuring incomplete'
doctor check --log $log
