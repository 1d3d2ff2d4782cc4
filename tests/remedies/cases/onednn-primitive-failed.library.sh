convolution
sed -i '/^constexpr/s/f32/bf16/' convolution.cpp
fails 'make && qemu-x86_64 -cpu Haswell ./app' 'could not create a primitive descriptor'
doctor check --log $log
by_hand float32 'sed -i s/bf16/f32/ convolution.cpp'
