convolution
sed -i s/format_tag::any/format_tag::bcda/ convolution.cpp
export ONEDNN_VERBOSE=1
fails 'make && ./app >verbose && cat verbose && ! grep --quiet "convolution,.*ref:" verbose' ref:any
doctor check --log $log
by_hand format_tag::any 'sed -i s/format_tag::bcda/format_tag::any/ convolution.cpp'
