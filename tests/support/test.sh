# What every test script needs. Sourcing it enters $work, an empty folder that lasts until the end.
set -euo pipefail
work=$(mktemp -d)
readonly work
trap 'rm -rf "$work"' EXIT
cd "$work"

# Ends the test, and has ctest count it as skipped.
skip() {
    exit 77
}

fail() {
    printf 'line %s: %s\n' "${BASH_LINENO[-2]}" "$*" >&2
    exit 1
}

# Usage: run STATUS COMMAND... Leaves all that it printed in $output.
run() {
    local -i status=0
    output=$("${@:2}" 2>&1) || status=$?
    ((status == $1)) || fail "wanted status $1, but got $status and: $output"
}

says() {
    local text
    for text; do
        [[ $output == *"$text"* ]] || fail "\"$text\" is missing from: $output"
    done
}

never_says() {
    [[ $output != *"$1"* ]] || fail "\"$1\" is in: $output"
}

equal() {
    [[ $1 && $1 == "$2" ]] || fail "got \"$1\", and not \"$2\""
}

# Usage: capped MIB SECONDS COMMAND... Sanitizers reserve too much address space for the first cap.
capped() (
    if grep -q '^CMAKE_C_FLAGS:STRING=.*-fsanitize' "$BUILD_DIR/CMakeCache.txt"; then
        ulimit -t $(($2 * 10))
    else
        ulimit -v $(($1 << 10)) -t "$2"
    fi
    "${@:3}"
)

# Prints each number as four little-endian bytes.
words() {
    local word escapes
    for word; do
        printf -v escapes '\\x%02x' $((word & 255)) $((word >> 8 & 255)) $((word >> 16 & 255)) $((word >> 24))
        printf '%b' "$escapes"
    done
}

# Usage: repeat COUNT. Prints its input that many times, which is a power of two.
repeat() {
    local -i count
    local -r copies=$(mktemp -p "$work")
    cat >"$copies"
    for ((count = 1; count < $1; count *= 2)); do
        cat "$copies" "$copies" >"$copies.twice" && mv "$copies.twice" "$copies"
    done
    cat "$copies"
}
