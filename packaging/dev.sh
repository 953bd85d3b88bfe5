#!/usr/bin/env bash
# From a checkout on Debian 12, installs what is missing and builds, runs, tests or packages GPU Leash.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
build=$root/build

product=(build-essential cmake ninja-build ccache mold pkgconf libfmt-dev nlohmann-json3-dev libtomlplusplus-dev
         libcli11-dev libmuparser-dev libxxhash-dev opencl-clhpp-headers ocl-icd-opencl-dev pocl-opencl-icd
         libdrm-dev libudev-dev oclgrind libclang-19-dev libclang-common-19-dev llvm-19-dev zlib1g-dev libzstd-dev
         qt6-base-dev qt6-qpa-plugins libqt6svg6 libqcustomplot-dev libqscintilla2-qt6-dev libsqlite3-dev libgl-dev
         libsqlitecpp-dev libvulkan-dev spirv-tools spirv-headers fonts-dejavu-core xdg-utils
         libglib2.0-dev libncurses-dev)
testing=(libgtest-dev libgmock-dev librapidcheck-dev clang-19 llvm-19 piglit python3-pyopencl python3-mako clpeak
         libopencv-imgproc-dev umockdev libumockdev-dev libegl-dev libgles-dev bash-completion zsh fish man-db
         desktop-file-utils appstream mesa-vulkan-drivers vulkan-validationlayers vulkan-tools glslang-tools glslang-dev
         libvkfft-dev libamdhip64-dev xvfb xauth libglib2.0-bin)
linting=(python3 clang-format-19 clang-tidy-22)
packaging=(debhelper lintian)
bundling=(patchelf xz-utils)

install() {
    local missing=() package as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

# Messages go to standard error, so that `run` leaves standard output to gpuleash.
configure() {
    export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    if [[ ! -e $build/build.ninja ]] || (($#)); then
        cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
            -DCMAKE_CXX_FLAGS_RELEASE=-O2 -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=mold \
            -DGPULEASH_WERROR="${CI:-OFF}" "$@" >&2
    fi
}

build_product() {
    install "${product[@]}"
    configure
    ninja -C "$build" product >&2
}

configure_tests() {
    install "${product[@]}" "${testing[@]}" "$@"
    configure -DGPULEASH_TESTS=ON
}

# It comes with Prometheus, whose server would start if the package were installed.
unpack_promtool() {
    PATH=$PATH:$build/prometheus/usr/bin
    command -v promtool >/dev/null && return
    (cd "$build" && apt-get download -qq prometheus && dpkg -x prometheus_*.deb prometheus && rm prometheus_*.deb) >&2
}

# Debian has no llama.cpp. Without micromamba, or a GPULEASH_LLAMA of your own, its test is skipped.
install_llama() {
    [[ -z ${GPULEASH_LLAMA:-} ]] && command -v micromamba >/dev/null || return 0
    export GPULEASH_LLAMA=$build/llama/bin
    [[ -x $GPULEASH_LLAMA/llama-debug ]] ||
        micromamba create -y -q -p "$build/llama" -c conda-forge 'llama.cpp=9222=cpu_mkl*' >&2
}

command=${1:-}
shift || true
case $command in
    build)
        build_product
        ;;
    run)
        build_product
        if (($# == 0)); then
            [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]] && set -- --start sine-chain || set -- job sine-chain
        fi
        exec "$build/bin/gpuleash" "$@"
        ;;
    test)
        configure_tests
        unpack_promtool
        install_llama
        ninja -C "$build" >&2
        ctest --test-dir "$build" --output-on-failure --parallel "$(nproc)" "$@"
        ;;
    lint)
        configure_tests "${linting[@]}"
        ninja -C "$build" test-shaders >&2
        "$root/.ci/lint" "$@"
        ;;
    sanitize)
        install "${product[@]}" "${testing[@]}"
        mkdir -p "$build"
        unpack_promtool
        "$root/tests/sanitize.sh" "$@"
        ;;
    bundle)
        configure_tests "${bundling[@]}"
        ninja -C "$build" bundled >&2
        "$root/packaging/bundle.sh" "$build" "$build/gpuleash.tar.xz"
        ;;
    package)
        install "${packaging[@]}"
        build_product
        package=$("$root/packaging/deb.sh" "$build")
        lintian --fail-on error "$package" >&2
        echo "$package"
        ;;
    *)
        echo "usage: $0 run [ARGS] | build | test [CTEST ARGS] | lint [FOLDERS] | sanitize address|thread | bundle | package" >&2
        exit 2
        ;;
esac
