#!/usr/bin/env bash
# Usage: cross.sh mingw-w64|aarch64-linux, with SOURCE_DIR and BUILD_DIR set (./dev cross).
# Builds for that platform, and runs the portable tests and the cases there, under Wine or QEMU. The
# translator must give the native build's SPIR-V.
source "$SOURCE_DIR/tests/project/common.sh"
readonly platform=$1 build=$SOURCE_DIR/build-$1
readonly packages=$build/packages

# Debian's own, from the sources that apt is set to use, with nothing installed.
unpack_arm_packages() {
    local -ra apt=(apt-get -qq -oAPT::Architecture{,s}=arm64 -o Dir::State::Lists="$work/lists"
        -o Dir::State::status=/dev/null -o Dir::Cache="$work/apt")
    local package
    mkdir -p lists/partial
    quietly "${apt[@]}" update
    quietly "${apt[@]}" download liblz4-{1,dev} libcmocka{0,-dev} libpng-dev zlib1g-dev libvulkan{1,-dev}
    for package in *.deb; do
        dpkg-deb --extract "$package" unpacked
    done
    mv unpacked "$packages"
}

unpack_windows_packages() {
    command -v micromamba >/dev/null || fail "micromamba is needed, to install packages from conda-forge"
    quietly micromamba create --yes --prefix "$packages" --platform win-64 --no-deps \
        --override-channels --channel conda-forge lz4-c libpng zlib libzlib
}

mkdir -p "$build/include"
case $platform in
mingw-w64)
    [[ -d $packages ]] || unpack_windows_packages
    export WINEDEBUG=-all WINEPREFIX=$build/wine WINEPATH="$packages/Library/bin;$build/bin"
    export WINEDLLOVERRIDES="mscoree,mshtml=" LC_ALL=C.UTF-8 # Wine reads paths by the locale.
    emulator=(wine) suffix=.exe
    # MSVC gives the main thread this much stack.
    options=(-DCMAKE_PREFIX_PATH="$packages/Library" -DCMAKE_EXE_LINKER_FLAGS="-static -Wl,--stack,1048576"
        -DVulkan_LIBRARY="$(echo /usr/lib/*/wine/x86_64-windows/libvulkan-1.a)")
    ;;
aarch64-linux)
    [[ -d $packages ]] || unpack_arm_packages
    emulator=(qemu-aarch64 -L /usr/aarch64-linux-gnu) suffix=
    options=(-DCMAKE_PREFIX_PATH="$packages/usr")
    ;;
esac

# These headers suit any platform, but the C library's beside them do not.
ln -sf /usr/include/{spirv,vk_video,vulkan,xxhash.h} "$build/include"
quietly cmake -S "$SOURCE_DIR" -B "$build" -G Ninja --toolchain "$SOURCE_DIR/cmake/$platform.cmake" \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS=-O1 -DCMAKE_INCLUDE_PATH="$build/include" "${options[@]}" \
    -DSHADELIFT_{SHADERDUMP,INSTALL}=OFF -DSHADELIFT_{SHARED,TOOLS,TESTS,WERROR}=ON
quietly cmake --build "$build" --parallel "$(nproc)"

# Wine's own processes would hold on to the output of the first test, which would then never end.
if [[ $platform == mingw-w64 ]]; then
    mkdir -p "$WINEPREFIX"
    trap 'wineserver --kill; rm -rf "$work"' EXIT
    quietly wineserver --persistent
    quietly wineboot
fi
ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error

gives_the_same_spirv "${emulator[@]}" "$build/tests/translate_digests$suffix"

cp -r "$SOURCE_DIR/tests/cases" "試験 случаи"
run 0 "${emulator[@]}" "$build/bin/shadertest$suffix" "試験 случаи"
says "$(find "$SOURCE_DIR/tests/cases" -name '*.case' | wc -l) passed, 0 failed"

if [[ $platform == mingw-w64 ]]; then
    exports=$(x86_64-w64-mingw32-objdump -p "$build"/bin/*.dll | grep -oP '^\t\[ *\d+\] \K\w+\s*$' | sort)
    equal "$exports" "$(nm -DP --defined-only "$BUILD_DIR"/lib/*.so | awk 'NF > 1 { print $1 }' | sort)"
fi
echo "$platform: the tests and cases pass, and $(wc -l <expected) files translate to the same bytes"
