#!/usr/bin/env bash
# Cases that ask for too much are refused, under caps on memory and time.
source "$SOURCE_DIR/tests/support/test.sh"

# Usage: refuses TEXT. The lines that follow the shader come on stdin.
refuses() {
    { printf 'listing\n.isa maxwell\nEXIT\nend-listing\n' && cat; } >a.case
    run 1 capped 500 20 "$BUILD_DIR/bin/shadertest" a.case
    says "$1" "0 passed, 1 failed"
}

printf 'surface %d 2d 1024 1024 1\n' {0..1023} | refuses "a.case:9: the textures have more than 16 Mi words"
echo 'surface 0 3d 4096 4096 256' | refuses "more than 4 Mi words"
printf 'set g[%d] 1\n' {16777216..0..256} | refuses "a.case:8197: global memory has at most 8192 pages"
printf 'state maxwell-bank-word %d 1\n' {0..5000} | refuses "a.case:4101: a shader has at most 4096"
echo 'run 65535 65535 65535' | refuses "at most 65536 work groups"
head -c $((65 << 20)) /dev/zero | tr '\0' '\n' | refuses "more than 64 MiB"
truncate -s 1G large && echo 'shader large' | refuses "large has more than 64 MiB"

# A PNG's header, for 16,384 x 16,384 pixels
printf '\211PNG\r\n\32\n\0\0\0\15IHDR\0\0\100\0\0\0\100\0\10\6\0\0\0\251\310\20\204\0\0\0\0IDAT' >large.png
echo 'texture 0 large.png' | refuses "more than 64 Mi pixels"
