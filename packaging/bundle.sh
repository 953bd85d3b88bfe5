#!/usr/bin/env bash
# Packs some of a build's components, with the libraries that they need, into one archive.
# usage: bundle.sh BUILD_FOLDER ARCHIVE COMPONENT...
set -euo pipefail

here=$(dirname "$0")
build=$1
archive=$2
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/gpuleash

for component in "${@:3}"; do
    cmake --install "$build" --prefix "$root" --component "$component" --strip >/dev/null
done
mkdir -p "$root"/{lib,share/doc}
for link in "$root"/libexec/gpuleash/loader/*; do
    ln -sf ../../../lib/libOpenCL.so.1 "$link"
done
cp "$here/../LICENSE" "$root/"
cp "$here/install-bundle.sh" "$root/install.sh"

credit() {
    local package
    package=$(dpkg -S "*/$(basename "$(readlink -f "$1")")" | cut -d: -f1 | head -n 1)
    cp "/usr/share/doc/$package/copyright" "$root/share/doc/$package.copyright"
}

# The C and C++ libraries stay the machine's own, since its GPU driver is built against them. For the same reason the
# libraries that drivers also use go in a folder that only programs without a driver look in. So do all of the window's.
system='^(ld-linux|libc\.|libm\.|libgcc_s|libstdc\+\+)'
carry_libraries() {
    local program=$1 usual=$2 name path folder
    while read -r name path; do
        case $name in
            libdrm* | libz*) folder=$root/lib/without-driver ;;
            *) folder=$usual ;;
        esac
        [[ -e $root/lib/$name || -e $folder/$name ]] && continue
        install -D -m 644 "$path" "$folder/$name"
        patchelf --set-rpath "\$ORIGIN:\$ORIGIN/$(realpath --relative-to="$folder" "$root/lib")" "$folder/$name"
        credit "$path"
    done < <(ldd "$program" | awk '$2 == "=>" { print $1, $3 }' | grep -Ev "$system")

    local lib=\$ORIGIN/$(realpath --relative-to="$(dirname "$program")" "$root/lib")
    [[ ${program##*/} =~ -(worker|checker|builder|probe|layer|vulkan|cuda|client|load|workloads) ]] || lib=$lib:$lib/without-driver
    patchelf --set-rpath "$lib" "$program"
}

for program in $(cd "$root" && find bin libexec -type f ! -name "*.json" ! -name "*-preload.so" ! -name gpuleash-window); do
    carry_libraries "$root/$program" "$root/lib"
done
cp /usr/share/doc/libclang-19-dev/copyright "$root/share/doc/clang.copyright"

if [[ -e $root/libexec/gpuleash/gpuleash-window ]]; then
    carry_libraries "$root/libexec/gpuleash/gpuleash-window" "$root/lib/without-driver"
    printf '[Paths]\nPrefix = ../../lib/qt\nPlugins = .\n' >"$root/libexec/gpuleash/qt.conf"
    # It draws without OpenGL, and so needs none of the plugins that would load a driver.
    plugins=$(qtpaths6 --query QT_INSTALL_PLUGINS)
    for plugin in $(cd "$plugins" && ls platforms/libq{xcb,offscreen}.so platforms/libqwayland*.so imageformats/libqsvg.so \
        iconengines/libqsvgicon.so platforminputcontexts/lib{compose,ibus}*.so wayland-shell-integration/libxdg-shell.so \
        wayland-decoration-client/libbradient.so | grep -v -- -egl); do
        install -D -m 644 "$plugins/$plugin" "$root/lib/qt/$plugin"
        carry_libraries "$root/lib/qt/$plugin" "$root/lib/without-driver"
        credit "$plugins/$plugin"
    done
fi

tar -C "$stage" --owner=0 --group=0 -c gpuleash | xz -T0 -3 >"$archive"
echo "$archive: $(du -h "$archive" | cut -f1)"
