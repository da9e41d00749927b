#!/usr/bin/env bash
# Small files that ask for much are refused, under caps on memory and time.
source "$SOURCE_DIR/tests/shaderdump/common.sh"

# Usage: refuses PATH TEXT...
refuses() {
    run 1 capped 600 20 "$shaderdump" validate -j1 "$1"
    says "${@:2}"
}

deflated() {
    printf '\1' && gzip -n | tail -c +11
}

readonly mib=$((1 << 20))
mkdir ryujinx && cd ryujinx
head -c 32 "$peers/ryujinx/guest.toc" >header

# One stream of 2 MiB, named 65,536 times
head -c $((2 * mib)) /dev/zero | deflated >guest.data
{ cat header && words 0 $((2 * mib)) 0 0 | repeat 65536; } >guest.toc
refuses guest.toc "going through more than 512 times its size"

# A program past the limit, and a stream that is longer than it says
{ cat header && words 0 $((2 * mib + 8)) 0 0 0 $mib 0 0; } >guest.toc
refuses guest.toc "2 of Ryujinx's programs are damaged"

# Streams that differ
cp header guest.toc && : >guest.data
for ((i = 0; i < 24; i++)); do
    words "$(wc -c <guest.data)" $((2 * mib)) 0 0 >>guest.toc
    { words $i && head -c $((2 * mib - 4)) /dev/zero; } | deflated >>guest.data
done
refuses guest.toc "programs take more than 32 times its size"

# A stream of empty blocks, which gives nothing, named by 65,536 pipelines
cp "$peers"/ryujinx/guest.* .
{ printf '\1' && printf '\0\0\0\377\377' | repeat 65536; } >shared.data
{ head -c 32 "$peers/ryujinx/shared.toc" && words 0 0 | repeat 65536; } >shared.toc
refuses guest.toc "going through more than 512 times its size"
cd ..

# Counts that the file cannot hold
cp "$peers/yuzu/vulkan.bin" "$peers/azahar/0004000000000000.bin" "$peers/bnsh/shaders.bnsh" .
poke vulkan.bin 24 '\1\20' && refuses vulkan.bin "damaged or cut short from byte 0xc"
poke 0004000000000000.bin 3100 '\377\377\377\377\377\377\377\177' && refuses 0004000000000000.bin "cut short"
poke shaders.bnsh 124 '\377\377\377\377' && refuses shaders.bnsh "cut short"

# Signatures that all lead to one long table, whose last row is bad
{
    for ((i = 0; i < 256; i++)); do
        printf DKSH && words 24 $((24 * (256 - i) + 2 * mib)) 8 $((24 * (256 - i))) $((mib / 32))
    done
    head -c $((2 * mib - 64)) /dev/zero && words 99 && head -c 128 /dev/zero
} >signatures
refuses signatures "512 times its size"

# Nothing but signatures, on one line
printf 'DVLB\0\0\0\0' | repeat 1048576 >signatures
refuses signatures "512 times its size"

# A large file is searched to its end, and a pipe is not read without end
truncate -s 300M large && cat "$samples/ps3/f_ggx1.fpo" >>large
run 0 capped 600 20 "$shaderdump" validate -j1 large && says "1 passed"
run 1 capped 1200 20 "$shaderdump" validate -j1 /dev/zero && says "more than 256 MiB"
