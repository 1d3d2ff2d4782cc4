convolution
sed -i s/kind::cpu/kind::gpu/ convolution.cpp
fails 'make && ./app' 'could not create an engine'
doctor check --log $log
by_hand engine::kind::cpu 'sed -i s/kind::gpu/kind::cpu/ convolution.cpp'
