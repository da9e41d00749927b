#!/usr/bin/env bash
# translate, disasm, asm, info and validate.
source "$SOURCE_DIR/tests/shaderdump/common.sh"
readonly fragment=$programs/ps3_fragment.asm

# Calls
dump 0 --version && says "shaderdump 0."
dump 0 --help && says translate table
dump 0 cache merge --help && says "Usage: shaderdump cache merge"
dump 2 && dump 2 frobnicate && says "unknown command 'frobnicate'"
dump 2 translate "$fragment" && says "-o DIR"
dump 2 translate -o out && dump 2 translate "$fragment" -o
dump 2 translate "$fragment" -o out --emit pdf && says "not 'pdf'"
dump 2 info "$fragment" -j many && dump 2 info "$fragment" --entry 16 && says "need --isa"
dump 2 info "$fragment" --without wings && says "unknown feature 'wings'"
dump 2 info "$fragment" --state nv40-texture && dump 2 info "$fragment" --state mood=1
dump 1 info "no such file" && says "no such file"

# Each form, and what was assumed
dump 0 translate "$programs" "$samples/ps3" -o "my out/ゲーム" -j3
says "11 translated, 0 failed" "nv40-color-count = 0x1"
dump 0 validate "my out" && says "11 passed, 0 failed"
for form in spvasm:OpEntryPoint ir:sample glsl:"sampler2D unit1" hlsl:SV_Target0 msl:metal_stdlib; do
    dump 0 translate "$fragment" -o forms --emit="${form%%:*}"
    grep -qi "${form#*:}" "forms/ps3_fragment.asm.${form%%:*}" || fail "$form"
done
dump 1 translate "$samples/3ds" -o metal --emit msl
says "gs_point_sprite.shbin" "cannot express a geometry shader in MSL"
! grep -rL metal_stdlib metal | grep . || fail "a failure left a file"
dump 0 info "$fragment" --state nv40-texture:1=3 && says "dimension cube" "nv40-channels:0x0=0x3210 (assumed)"
dump 0 info "$fragment" --without inf-nan-preserve,fp64 && never_says inf-nan-preserve

# No two programs share a name, whatever their files are called
mkdir -p a b same
cp "$fragment" a/x && cp "$programs/ps3_vertex.asm" b/X && cp "$programs/3ds_vertex.asm" a/y.0
cat "$programs"/switch_{vertex,fragment}.asm >a/y
dump 0 translate a b -o same
equal "$(cat same/* | wc -c) $(ls same | tr A-Z a-z | sort -u | wc -l)" \
    "$("$shaderdump" info a b | awk '$1 == "spirv_size" { sum += $2 } END { print sum }') 5"

# One bad file stops nothing, and other kinds of file in a folder are passed over
mkdir mixed
cp "$samples/ps3/f_relief.fpo" mixed/good && head -c 60 "$samples/ps3/f_relief.fpo" >mixed/cut.fpo
: >mixed/empty.vpo && echo notes >mixed/README && echo 'void main() {}' >mixed/source.vp
printf '.isa pica\n  FLY r0\n' >mixed/typo.s
dump 1 translate mixed -o mixed-out
says mixed/cut.fpo "mixed/empty.vpo: the file is empty" "typo.s: line 2" "1 translated, 3 failed"
never_says README && never_says source.vp
dump 1 info mixed/README && says "not a known shader container"
head -c 100 "my out/ゲーム/f_relief.fpo.spv" >cut.spv && dump 1 validate cut.spv && says "invalid SPIR-V"
mkdir notes && cp mixed/README notes && ln -s . notes/loop && dump 1 validate notes && says "found no program in 1 file"

# Programs inside a larger file, at any alignment
{
    head -c 1001 "$shaderdump" && cat "$samples/ps3/v_lightloop.vpo" && printf 'VPFPDVLBBNSH.'
    cat "$samples/3ds/skin_loop.shbin" "$peers/bnsh/shaders.bnsh" "$samples/ps3/f_ggx1.fpo"
    head -c 2000000 /dev/zero
} >game.elf
equal "$(ids game.elf)" "$(ids "$samples"/ps3/{v_lightloop.vpo,f_ggx1.fpo} "$samples/3ds/skin_loop.shbin" "$peers/bnsh")"
dump 0 info game.elf && says "offset 1001"

# To a listing, to microcode and back, the program stays the same but for bits that it ignores
for file in "$programs"/* "$samples"/ps3/* "$samples/3ds/skin_loop.shbin"; do
    "$shaderdump" disasm "$file" >listing
    read -ra words < <("$shaderdump" asm listing -o code.bin)
    equal "$(ids code.bin "${words[@]:1}")" "$(ids listing)"
    dump 0 translate "$file" listing -o both && cmp "both/${file##*/}.spv" both/listing.spv
done
dump 0 asm "$programs" -o assembled && equal "$(ls assembled | wc -l)" 6
dump 0 disasm "$samples/ps3" -o listings && equal "$(ids listings | wc -l)" 5
"$shaderdump" disasm "$samples/ps3" "$programs" >all.asm && equal "$(ids all.asm)" "$(ids listings "$programs")"
dump 0 asm listings/f_ggx1.fpo.asm -o code.bin && says "no place for the listing's .answer lines"
dump 1 asm "$samples/ps3/f_ggx1.fpo" -o code.bin && says "not a listing"
dump 2 asm listing -o listing

# Single words, as people paste them
printf '\xef\xbb\xbf0xE30000000007000F\r\n\te2400fffff87000f 100\r\nffffffffffffffff\nxyz\n50b0000000070f00' >words
run 1 "$shaderdump" disasm --isa maxwell --words <words
equal "$(grep -v ^stdin <<<"$output" | tr '\n' '|')" "EXIT|BRA 0x100|?|?|NOP|"
says "stdin:3: " "stdin:4: the word 'xyz' is not a hexadecimal number"
run 0 "$shaderdump" asm --isa maxwell --words <<<$'EXIT\n100: BRA 0x100'
equal "$output" $'e30000000007000f\ne2400fffff87000f'
run 0 "$shaderdump" disasm --isa maxwell --words --strict <<<e30000010007000f && says EXIT 100000000
dump 2 disasm --words

# One program may go to a file, though never to its own; several go to a folder, whatever its name
dump 0 translate "$programs/ps3_vertex.asm" -o lone/one.spv && dump 0 validate lone/one.spv && test -f lone/one.spv
dump 0 translate "$programs" -o lone/all.spv && test -f lone/all.spv/ps3_vertex.asm.spv
dump 0 disasm "$programs/ps3_vertex.asm" -o lone/one.asm && echo '# mine' >>lone/one.asm
dump 1 disasm lone/one.asm -o lone/one.asm && grep -q mine lone/one.asm

gzip -c "$samples/ps3/f_ggx1.fpo" >shader.gz && dump 1 info shader.gz && says "compressed with gzip"
