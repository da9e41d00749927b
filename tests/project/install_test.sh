#!/usr/bin/env bash
# Installs the project, and builds a program outside the checkout in each supported way.
source "$SOURCE_DIR/tests/project/common.sh"
quietly cmake --install "$BUILD_DIR" --prefix "$work/pre fix"
mv "pre fix" prefix # An installation can be moved.
cp -r "$SOURCE_DIR/tests/project/consumer" .

for tool in shaderdump shadertest gpureplay; do
    prefix/bin/$tool --version >/dev/null
    [[ -s prefix/share/man/man1/$tool.1 ]]
done
for header in prefix/include/shadelift/*.h; do
    cc -std=c11 -pedantic -Wall -Werror -fsyntax-only -Iprefix/include -x c "$header"
    c++ -std=c++11 -pedantic -Wall -Werror -fsyntax-only -Iprefix/include -x c++ "$header"
done

printf '#include "%s"\n' prefix/include/shadelift/*.h >together.c
cc -std=c11 -Wall -Werror -fsyntax-only -Iprefix/include together.c

quietly cmake -S consumer -B found -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix" \
    -DCMAKE_DISABLE_FIND_PACKAGE_Vulkan=ON
quietly cmake --build found
gives_the_same_spirv found/translate
gives_the_same_spirv found/translate_shared
if ldd found/translate found/translate_shared | grep -E 'vulkan|shaderc|c\+\+'; then
    exit 1
fi

quietly cmake -S consumer -B all -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix" -DWANTS_ALL=ON
quietly cmake --build all
all/runtime
all/runtime_shared
if grep -r '/usr/\|/opt/' prefix/lib*/cmake; then
    fail "the package names a path of the machine that built it"
fi

PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name shadelift-translator.pc)")
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs shadelift-runtime)
cc consumer/translate.c -o dynamic "${flags[@]}" -Wl,-rpath,"$PKG_CONFIG_PATH/.."
gives_the_same_spirv ./dynamic
read -ra flags < <(pkg-config --static --cflags --libs shadelift-translator)
cc consumer/translate.c -o static -static "${flags[@]}"
gives_the_same_spirv ./static

if command -v dpkg-shlibdeps >/dev/null; then
    quietly cpack --config "$BUILD_DIR/CPackConfig.cmake" -B package
    dpkg-deb --contents package/*.deb | grep '/usr/bin/shaderdump$'
    dpkg-deb --field package/*.deb Depends | grep liblz4
fi
