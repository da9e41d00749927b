#!/usr/bin/env bash
# Usage: msvc.sh, with SOURCE_DIR and BUILD_DIR set, after cross.sh mingw-w64 (./dev cross).
# Has clang parse the libraries as MSVC would see them, with Wine's headers in place of Microsoft's.
source "$SOURCE_DIR/tests/support/test.sh"
readonly wine=/usr/include/wine/wine build=$SOURCE_DIR/build-mingw-w64
cd "$SOURCE_DIR"

# Wine's headers lack FE_DFL_ENV and a few functions that Microsoft's have.
readonly -a clang=(clang --target=x86_64-pc-windows-msvc -fms-compatibility -fsyntax-only
    -pedantic -Werror -Wvla -Wno-language-extension-token -Wno-implicit-function-declaration
    -D_UCRT -DFE_DFL_ENV=0 -DSLF_WITH_{PS3,SWITCH,3DS,RUNTIME,VULKAN}=1 -I. -I"$build/generated"
    -I{base,translator,cache,runtime}/include -isystem{"$wine"/{msvcrt,windows},"$build"/{,packages/Library/}include})
find base cache gen runtime translator "$build/generated/isa" -name '*.c' -print0 |
    xargs -0 -n 16 -P "$(nproc)" "${clang[@]}" -std=c11

# <windows.h> makes macros of words such as "near" and "interface".
printf '#include <%s>\n' "$SOURCE_DIR"/*/include/shadelift/*.h >"$work/headers.c"
"${clang[@]}" -std=c11 -include windows.h "$work/headers.c"
"${clang[@]}" -std=c++14 -x c++ "$work/headers.c"

if grep -rnE --include='*.[ch]' '\[(static|const|restrict) |\b(max_align_t|_Complex|_Atomic)\b' \
    base cache gen isa runtime translator; then
    fail "MSVC lacks these, although C11 has them"
fi
echo "msvc: clang finds nothing in the libraries that MSVC lacks"
