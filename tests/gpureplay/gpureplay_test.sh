#!/usr/bin/env bash
# gpureplay fails what is wrong, says why, and reads files as editors save them. It needs no GPU.
source "$SOURCE_DIR/tests/support/test.sh"
readonly knot=$SOURCE_DIR/tools/samples/scenes/knot.scene

# Usage: replay STATUS TEXT ARGUMENT...
replay() {
    run "$1" "$BUILD_DIR/bin/gpureplay" --backend null "${@:3}"
    says "$2"
}

# Usage: scene STATUS TEXT LINES [OPTION...]. The lines follow a stream that writes label 1.
scene() {
    printf '%b\n' 'gpu rsx\nmap main 0 0x100\nmap label 0 0x100' \
        'write main 0 00040064 00000010 0004006c 0000abcd' "$3" >a.scene
    replay "$1" "$2" a.scene "${@:4}"
}

readonly submit='submit 0 16'
scene 0 "1 passed, 0 failed" "$submit\nexpect bytes label 16 0000abcd"
scene 0 "release label:0x10 0000abcd" "$submit" --events
scene 0 "method 406e:006c CHANNEL_SEMAPHORE_RELEASE 0x0000abcd" "$submit" --methods
scene 0 "unknown method 4097:0700, written 1 times" "write main 0 00040700\n$submit" --stats
scene 0 "1 passed" "$submit\nexpect bytes label 16 0000abcd" --pipelined --tracking --force-dirty
scene 0 "1 passed" "budget 3\n$submit\nexpect paused\nexpect bytes label 16 00000000\nresume"
scene 0 "1 passed" "alias local 8 8 label 16\n$submit\nexpect bytes local 8 0000abcd"
scene 0 "1 passed" "map label 18 8\n$submit\nexpect bytes label 16 0000abcd"
scene 0 "1 passed" "method 0x64 32\nmethod 0x6c 5\nflush\nexpect bytes label 32 00000005"
# The stream waits for a label that it then spoils, so every repeat needs the write.
scene 0 "signals: 3" "write main 16 00040068 00000000 0004006c 00000001\nwrite label 0 00000000\nsubmit 16 32" \
    --stats --repeat 3

scene 1 "a.scene:6: 1 of 4 bytes differ; at 0x13 is cd, and not ce" "$submit\nexpect bytes label 16 0000abce"
scene 1 $'FAILED a.scene\n0 passed, 1 failed' "$submit\nexpect fault"
scene 1 "a.scene:5: fault at main:0x100: main:0x100 is not mapped" "submit 0 0x200\nwrite main 0 00"
scene 1 "waits for ever at main:0xc: acquire label:0x10 == 0xabcd" "write main 8 00040068\n$submit" --pipelined
scene 1 "a.scene:5: the 2 bytes at 0xff are not all mapped" "write main 0xff 0000"
scene 1 "no such file: gone.bin" "load main 0 gone.bin"
scene 1 '"draw" is not one of' "draw"
scene 1 "there is no room" "map local 0 0xffffffffff"
scene 1 "there is no room" "map label 0 0xffffffffffffff" --tracking

printf '\xef\xbb\xbfgpu rsx\r\n\r\n\tmap\tmain 0X0 0xFf # room\r\nload main 1 "é x.bin"\r\n' >"é x.scene"
printf 'expect bytes main 0 00Ab\r\n' >>"é x.scene"
printf '\xab' >"é x.bin"
replay 0 "1 passed, 0 failed" "é x.scene"
: >empty.scene
replay 1 'a scene starts with "gpu rsx"' empty.scene
replay 1 "1 passed, 1 failed" "é x.scene" missing.scene
replay 2 "neither --pipelined" --record out --pipelined a.scene

# The null back end draws nothing, but it takes in every shader.
replay 1 "of 230400 pixels differ" "$knot" --png pictures --cache cache --record recorded
[[ -s pictures/knot-1.png && -s pictures/knot-1-difference.png ]]
replay 0 "translations: 0" --no-checks --stats --cache cache recorded/knot.recorded.scene
replay 1 "gone.pack" --table gone.pack "$knot"

if ldd "$BUILD_DIR/bin/gpureplay" | grep -q SDL2; then
    SDL_VIDEODRIVER=dummy replay 1 "the window cannot be seen" --window "$knot"
fi
