#!/usr/bin/env bash
# table, its overrides and its report, and the cache commands.
source "$SOURCE_DIR/tests/shaderdump/common.sh"

# More programs than one batch, each found twice
mkdir game
for ((i = 0; i < 700; i++)); do
    printf '.isa nv40-vertex\nMUL R0, v0, c%d\nADD o0, R0, c%d END\n' $((i % 400)) $((i / 400))
done | tee game/first >game/second
dump 0 table game "$programs" "$peers" -o one/game.pack -j1 --report one/report.html
says "707 programs from"
dump 0 table "$peers" game/second "$programs" game/first -o many/game.pack -j5 --report many/report.html
diff -rq one many
equal "$(grep -cE '^\{"id": "[0-9a-f]{32}", ' one/game.json)" 707
equal "$(ids one/game.pack)" "$(ids game "$programs" "$peers")"
dump 0 cache verify one && says "1 passed"

# Names stay text
grep -qF '"name": "\u003c/script>\u003cb>é"' one/game.json || fail "the name is not in the JSON"
equal "$(grep -o '</script>' one/report.html | wc -l)" 2
cp "$programs/ps3_vertex.asm" $'odd "\\\xff*\x01'
dump 0 table odd* -o odd.pack && grep -qF '"path": "odd \"\\\\xff*\u0001"' odd.json || fail "$(cat odd.json)"

# C source holds the same bytes
dump 0 table "$programs" -o small.pack && dump 0 table "$programs" -o "2 games.c"
cat >main.c <<'TEXT'
#include <stdio.h>
extern const unsigned char table_2_games_pack[];
extern const size_t table_2_games_pack_size;
int main(void) { return !fwrite(table_2_games_pack, table_2_games_pack_size, 1, stdout); }
TEXT
cc -std=c11 -Wall -Wextra -Werror main.c "2 games.c" -o embedded
./embedded | cmp - small.pack

# Targets with alpha and without, on hosts that pack halves exactly and that do not
printf '.isa nv40-fragment\nPK2H R0, f4 END' >half.asm
dump 0 table half.asm -o half.pack && says "4 translations"
dump 0 cache list half.pack && says "without exact-half-packing"
dump 0 table half.asm -o half.pack --one-host && says "2 translations"

# Failures are ranked by the programs that they block, and the rest is written
printf '.isa nv40-vertex\nMOV o5, c%d END\n' 1 2 3 >clipping && : >empty.vpo
dump 1 table clipping empty.vpo "$programs" -o partial.pack --without clip-distance --state nv40-clips=1
says $'3  the host lacks the feature "clip-distance"\n       1  the file is empty' "9 programs" "4 failed"
equal "$(grep -c '"errors"' partial.json)" 3

# No input is ever replaced, nor a good table by nothing, nor is an old table read again
cp small.pack kept.pack
dump 2 table small.pack -o small.pack && dump 1 table empty.vpo -o small.pack && cmp small.pack kept.pack
dump 1 table "$programs" -o empty.vpo/table.pack && says "was not written"
echo '{"name": "mine"}' >package.json && dump 2 table "$programs" -o package.pack && grep -q mine package.json
dump 2 table "$programs" -o small.pack --overrides misspelt && says "no such folder"
mkdir again && cp "$programs/ps3_vertex.asm" again && cp small.pack again/table.pack
dump 0 table again -o again/table.pack && says "1 programs"

# Overrides
readonly fragment=$programs/ps3_fragment.asm id=$(ids "$programs/ps3_fragment.asm")
readonly color='layout(location = 0) out vec4 color;'
override() {
    rm -rf overrides && mkdir overrides && printf '%b' "$3" >"overrides/$2"
    dump "$1" table "$fragment" -o replaced.pack --overrides overrides
    equal "$("$shaderdump" cache list replaced.pack | grep -c ^override)" $((1 - $1))
}
glsl() {
    override "$1" "$id.frag" "#version 450\n$2\nvoid main() { $3; }"
}
glsl 0 "$color" "color = vec4(1)"
override 0 "${id^^}_red.glsl" "\xef\xbb\xbf#version 450\r\n$color\r\nvoid main() { color = vec4(1); }\r\n"
override 0 "$id.hlsl" 'Texture2D t : register(t257); SamplerState s : register(s257);
float4 main([[vk::location(6)]] float4 at : TEXCOORD6) : SV_Target0 { return t.Sample(s, at.xy); }'
glsl 1 "$color" "colour = 1" && says "does not compile" "$id.frag:3"
glsl 1 "" "" && says "lacks the output at location 0"
glsl 1 "layout(location = 0) out ivec4 color;" "color = ivec4(1)" && says "must be floats"
glsl 1 "$color layout(location = 3) in vec4 v;" "color = v" && says "no input at location 3"
glsl 1 "$color layout(binding = 256) uniform sampler2D t;" "color = texture(t, vec2(0))" && says "nothing at set 0, binding 256"
glsl 1 "$color layout(binding = 257) uniform samplerCube t;" "color = texture(t, vec3(1))" && says "must be a 2D image"
glsl 1 "$color layout(binding = 257) uniform B { vec4 k; };" "color = k" && says "must be a texture"
glsl 1 "$color layout(binding = 192) uniform B { vec4 k, l; };" "color = l" && says "up to byte 32 of binding 192"
glsl 1 "$color layout(push_constant) uniform B { vec4 k; };" "color = k" && says "no push constants"
mkdir -p overrides/lib && rm overrides/*.frag && printf '\xef\xbb\xbf%s\n' "$color" >"overrides/lib/my color.h"
printf '#version 450\n#include "lib/my color.h"\nvoid main() { color = vec4(1); }\n' >"overrides/$id.frag"
dump 0 table "$fragment" -o replaced.pack --overrides overrides
echo '#include "my color.h"' >"overrides/lib/my color.h"
dump 1 table "$fragment" -o replaced.pack --overrides overrides && says "include each other without end"
override 1 "$id.frag" '#version 450\n#include "absent.h"' && says "cannot read overrides/absent.h"
override 1 "$id.frag" '\xff\xfe#\0v\0' && says "save it as UTF-8"
override 1 "$id.txt" "" && says "an override is .glsl"
override 1 "$id.spv" "not SPIR-V!!" && says "invalid SPIR-V"
override 1 "$id.spv" "\07#\02\03" && says "big-endian"
override 1 "${id//?/0}.frag" "" && says "no program that translates has this id"
override 1 "$id-0123456789abcdef.frag" "" && says "this id and bank"
override 1 red.frag "" && says "32 digits"
for form in spv glsl; do # What translate writes is where an author starts.
    rm -rf overrides && dump 0 translate "$programs" -o start --emit $form && mkdir overrides
    for file in "$programs"/*; do cp "start/${file##*/}.$form" "overrides/$(ids "$file").$form"; done
    dump 0 table "$programs" -o replaced.pack --overrides overrides
    equal "$(grep -c '"overrides"' replaced.json)" 6
done
cp "start/ps3_vertex.asm.spv" "overrides/$id.spv"
dump 1 table "$programs" -o twice.pack --overrides overrides && says "replaces the same program"
rm "overrides/$id.glsl" && dump 1 table "$programs" -o twice.pack --overrides overrides && says "a fragment shader called main"
dump 0 table replaced.pack -o carried.pack && dump 0 cache list carried.pack && says "override    $id"

# Packs
dump 0 cache extract replaced.pack -o parts && equal "$(ids parts/*.asm)" "$(ids "$programs")"
dump 0 validate parts/*.spv
dump 0 cache merge small.pack half.pack -o merged && dump 0 cache merge "$SOURCE_DIR/tests/cache/format-1.pack" -o merged
equal "$(ids merged)" "$(ids small.pack half.pack "$SOURCE_DIR/tests/cache/format-1.pack")"
dump 0 cache list merged && says pipeline "bytes of SPIR-V" && never_says driver && never_says "version 0"
dump 0 cache merge replaced.pack -o bare.pack && says "6 overrides were left out"
dump 0 cache list bare.pack && never_says override
dump 0 cache merge small.pack small.pack -o copy.pack && cmp small.pack copy.pack
dump 1 cache merge small.pack -o main.c && says "not a Shadelift pack" && grep -q stdio main.c
dump 1 cache compact main.c && grep -q stdio main.c
poke merged/cache.pack 100 '\377\377'
dump 1 cache verify merged && says "damaged in 1 place" "0 passed, 1 failed"
dump 0 cache compact merged && says "1 damaged" && dump 0 cache verify merged
dump 0 cache compact --strip merged && dump 0 cache list merged && says program recipe && never_says translation
