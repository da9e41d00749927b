#!/usr/bin/env bash
# The generator refuses a faulty table, names the line, and writes nothing.
source "$SOURCE_DIR/tests/support/test.sh"
generator=$BUILD_DIR/bin/shadelift_gen
[ -x "$generator" ] || skip

# refuses MESSAGE LINE...
refuses() {
    local expected=$1
    shift
    printf '%s\n' "$@" >"$work/t.isa"
    if "$generator" "$work/t.isa" "$work" 2>"$work/errors" || [ -e "$work/t.h" ] ||
        ! grep -qF -- "t.isa:$expected" "$work/errors"; then
        echo "expected $expected, but got: $(cat "$work/errors")"
        exit 1
    fi
}

# The same, after the two lines that start an instruction set.
refuses_ops() {
    refuses "$1" 'isa t 32 "T"' 'opcode 28-31' "${@:2}"
}

plain=('op A "a" x@0-27' '  syntax A {x}')
refuses_ops '8: error: the pattern of B overlaps that of A' "${plain[@]}" '  form 1' \
    'op B "b" x@0-28' '  syntax B {x}' '  form 0'
refuses_ops '6: error: the pattern of A overlaps that of A' "${plain[@]}" '  form 1' '  form 1'
refuses_ops '5: error: bits claimed twice: 26-27' "${plain[@]}" '  form 1 y@26-27'
refuses_ops '5: error: bits claimed twice: 3' "${plain[@]}" '  form 1 ignore@3'
refuses_ops '5: error: bits claimed twice: 28' "${plain[@]}" '  form 1 y@28'
refuses_ops '3: error: a bit is claimed twice by one field' 'op A "a" x@0-3+3' '  form 1'
refuses_ops '4: error: bits left unclaimed: 4-7,27' 'op A "a" x@0-3 ignore@8-26' '  form 1'
refuses_ops '5: error: 16 does not fit in the 4 bits' "${plain[@]}" '  form 16'
refuses_ops '3: error: bits 0-32 are not in a word of 32 bits' 'op A "a" x@0-32' '  form 1'
refuses_ops '3: error: y has bits that no earlier field claims' 'op A "a" &y@0' '  form 1'
refuses_ops '3: error: there is no class "source"' 'op A "a" source(a)' '  form 1'
refuses_ops '3: error: there is no type "color"' 'op A "a" x@0-27:color' '  form 1'
refuses_ops '3: error: A has no form' "${plain[@]}"
refuses_ops '4: error: A has no syntax' 'op A "a" x@0-27' '  form 1'
refuses_ops '4: error: A (line 5) has no field or text "y"' 'op A "a" x@0-27' '  syntax A {y}' '  form 1'
refuses_ops '4: error: the class c includes itself' 'class c' '  c' 'op A "a" c' '  form 1'
refuses_ops '3: error: the text t includes itself' 'text t = {t}' 'op A "a" x@0-27' '  syntax {t}' '  form 1'
refuses_ops '5: error: "x" is both a field and a text' 'text x = X' "${plain[@]}" '  form 1'
refuses_ops '3: error: e names the value 0 twice' 'enum e A 0=B'
refuses_ops '3: error: a bias is 0 to 255, and a unit' 'number n absolute_target unit=0'
refuses_ops '3: error: "./t.isa" is not in this folder' 'include "./t.isa"'
refuses_ops '3: error: cannot read' 'include "missing.isa"'
refuses_ops '3: error: unknown statement "operation"' 'operation A'
refuses '3: error: B overlaps A at 0x18' 'registers t "T"' 'register A 0x10 count=4 stride=4' 'register B 0x18'
refuses '2: error: bits claimed twice: 7' 'registers t "T"' 'register A 0 x@0-7 y@7-8'

# A table saved with a byte-order mark, CRLF and tabs gives the same code.
mkdir "$work/plain" "$work/windows"
{ printf '\xef\xbb\xbf' && sed 's/^    /\t/; s/$/\r/' "$SOURCE_DIR/tests/gen/sample.isa"; } >"$work/sample.isa"
"$generator" "$SOURCE_DIR/tests/gen/sample.isa" "$work/plain"
"$generator" "$work/sample.isa" "$work/windows"
diff -r "$work/plain" "$work/windows"
grep -qF '| `1` | no: it is only a sample |' "$work/plain/sample.md"
