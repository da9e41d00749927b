#!/usr/bin/env bash
# The benchmarks count and compare the right things. No test here looks at a time.
source "$SOURCE_DIR/tests/support/test.sh"
PATH=$BUILD_DIR/bin:$PATH
readonly samples=$SOURCE_DIR/tools/samples

# The peer's SPIR-V is twice ours. A row that is not valid is left out.
cp "$samples"/ps3/{f_ggx1.fpo,v_lightloop.vpo} .
run 0 shaderdump translate f_ggx1.fpo -o out
declare -ri size=$(cat out/*.spv | wc -c)
printf '%s\t%s\t%s\t%s\t%s\t%s\n' >peer.tsv \
    file guest_instructions microseconds cpu_instructions spirv_bytes valid \
    f_ggx1.fpo 50 - - $((2 * size)) 1 \
    v_lightloop.vpo 70 - - 0 0
run 0 shadebench --time-only peer.tsv
says '1 files, 50 guest instructions' " $size " ' 2.00x    0.5000'

sed -i 1d peer.tsv
run 1 shadebench --time-only peer.tsv
says peer.tsv:1 'expected file'

echo damaged >f_ggx1.fpo
run 1 shadebench --time-only f_ggx1.fpo
says f_ggx1.fpo 'not a known shader container'

run 0 shadebench others "$samples/3ds"
says slf_identify slf_assemble slf_interpreter_run slf_container_find

run 0 shadebench text "$samples/ps3"
says '5 programs: shaderc'

run 0 shadebench draws --null --frames 1 "$samples/scenes"
says knot.scene 'a frame of 8 draws' pipelined

run 2 shadebench draws --frames 0 "$samples/scenes"
says '--frames must be at least 1'
