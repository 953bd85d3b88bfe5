#!/usr/bin/env bash
# Packs the command line, the benchmarks and the libraries that they need from a build folder into one archive.
# usage: bundle.sh BUILD_FOLDER ARCHIVE
set -euo pipefail

build=$1
archive=$2
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/gpuleash

for component in commands benchmarks; do
    cmake --install "$build" --prefix "$root" --component $component --strip >/dev/null
done
mkdir -p "$root"/{lib,share/doc}
for link in "$root"/libexec/gpuleash/loader/*; do
    ln -sf ../../../lib/libOpenCL.so.1 "$link"
done
cp "$(dirname "$0")/../LICENSE" "$root/"

# The C and C++ libraries stay the machine's own, since its GPU driver is built against them. For the same reason the
# libraries that drivers also use go in a folder that only programs without a driver look in.
system='^(ld-linux|libc\.|libm\.|libgcc_s|libstdc\+\+)'
for program in $(cd "$root" && find bin libexec -type f ! -name "*.json" ! -name "*-preload.so"); do
    ldd "$root/$program" | awk '$2 == "=>" { print $1, $3 }' | grep -Ev "$system" | while read -r name path; do
        case $name in
            libdrm* | libz*) folder=$root/lib/without-driver ;;
            *) folder=$root/lib ;;
        esac
        install -D -m 644 "$path" "$folder/$name"
        patchelf --set-rpath '$ORIGIN' "$folder/$name"
        package=$(dpkg -S "*/$(basename "$(readlink -f "$path")")" | cut -d: -f1 | head -n 1)
        cp "/usr/share/doc/$package/copyright" "$root/share/doc/$package.copyright"
    done
    lib=\$ORIGIN/$(realpath --relative-to="$(dirname "$root/$program")" "$root/lib")
    [[ $program =~ -(worker|checker|builder|probe|layer|vulkan|cuda|client|load|workloads) ]] || lib=$lib:$lib/without-driver
    patchelf --set-rpath "$lib" "$root/$program"
done
cp /usr/share/doc/libclang-19-dev/copyright "$root/share/doc/clang.copyright"

tar -C "$stage" --owner=0 --group=0 -c gpuleash | xz -T0 -3 >"$archive"
echo "$archive: $(du -h "$archive" | cut -f1)"
