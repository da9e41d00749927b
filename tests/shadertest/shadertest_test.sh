#!/usr/bin/env bash
# shadertest fails what is wrong, says why, and reads files as editors save them.
source "$SOURCE_DIR/tests/support/test.sh"
readonly shadertest=$BUILD_DIR/bin/shadertest

printf '.isa nv40-vertex\nMOV o5, v0\nMOV o1, v0 END\n' >"copy it.s"
readonly start='shader copy it.s\nset v0 1 nan inf -0\nrun\n'

# Usage: check STATUS TEXT ARGUMENT...
check() {
    run "$1" "$shadertest" "${@:3}"
    says "$2"
}

passes() {
    printf '%b\n' "$1" >a.case
    check 0 "1 passed, 0 failed" a.case
}

fails() {
    printf '%b\n' "$1" >a.case
    check 1 "$2" a.case
    check 1 $'FAILED a.case\n' a.case
}

passes "${start}expect o1 1 nan inf 0"
passes "${start}expect o1 _ _ 0x7f800000 0x80000000"
passes "${start}tolerance 0.25 0.5\nexpect o1 2.5"
passes "${start}set v0 5\nrun\nexpect o1 5 nan\nshader copy it.s\nrun\nexpect o1 0 0"
passes '\xef\xbb\xbfshader "copy it.s"\r\n\tset v0 +1e0 # one\r\n\r\nrun\r\nexpect o1 1.'
passes 'listing\n.isa nv40-vertex\nMOV o5, v0 END\nend-listing\nstate nv40-clips 1\n'\
'without clip-distance\nrefuse clip-distance'

fails "${start}expect o1 1.001" "a.case:4: value 1 of o1 is 1 (0x3f800000), and not 1.001"
fails "${start}tolerance 0.25 0.5\nexpect o1 2.6" "value 1 of o1"
fails "${start}tolerance 1e30 1e30\nexpect o1 _ 0" "value 2 of o1"
fails "${start}tolerance 1e30 1e30\nexpect o1 _ _ 1e38" "value 3 of o1"
fails "${start}expect o1 nan" "value 1 of o1"
fails "${start}expect o1 _ _ -inf" "value 3 of o1"
fails "${start}expect o1 _ _ _ 0x0" "value 4 of o1 is 0x80000000"
fails "${start}expect o1 _" "expects nothing"
fails "${start}expect o1 1 nan inf 0 0" "has no value number 5"
fails "${start}expect o16 1" "no output 'o16'"
fails "${start}expect e1.o1 1" "there are 1 vertices"
fails "${start}expect o1 1,5" "'1,5' is not a value"
fails "${start}set v0 -1e39" "too large for a float"
fails "${start}set v0 _" "'_' is not a value"
fails "${start}set v0 0x100000000" "is not a value"
fails "${start}set b0 2" "takes 0 to 1"
fails "${start}set c468 1" "no input 'c468'"
fails "${start}run 1 1" "is missing"
fails "${start}state no-such 1" "no question 'no-such'"
fails "${start}refuse anything" "not refused"
fails "${start}surface 0 2d 2 2 1 levels 3" "too small"
fails "${start}frobnicate" "unknown directive"
fails 'shader copy it.s\nexpect o1 0' "nothing has run yet"
fails 'shader copy it.s 1' "no entry 1"
fails 'shader missing.vpo' "no such file"
fails 'set v0 1' "must come first"
fails '# A comment\nlisting\n.isa nv40-vertex\n\nBAD\nend-listing' "a.case:5: unknown instruction"
fails 'listing\n.isa nv40-vertex' "end-listing"
fails '' "expects nothing"

printf '%b' "shader copy it.s\nstate nv40-clips 1\nrun\nexpect o1 0\n" >a.case
check 0 "1 passed" a.case
check 1 "REFUSED a.case: " --without clip-distance a.case
check 1 "0 passed, 1 failed" --without all a.case
check 1 "1 passed, 1 failed" a.case missing.case
check 2 "unknown feature 'wings'" --without fp64,wings a.case
check 2 "--engine vulkan" --validate a.case
check 2 "--help"
