#!/usr/bin/env bash
# From a checkout on Debian 12, 13 or sid, installs what is missing and builds, runs, tests or packages GPU Leash.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
build=$root/build

# One that ends in ? is optional, or part of another in some releases.
product=(build-essential cmake ninja-build ccache mold pkgconf libfmt-dev nlohmann-json3-dev libtomlplusplus-dev
         libcli11-dev libmuparser-dev libxxhash-dev libpng-dev opencl-clhpp-headers ocl-icd-opencl-dev pocl-opencl-icd
         libdrm-dev libudev-dev 'oclgrind?' libclang-19-dev libclang-common-19-dev llvm-19-dev zlib1g-dev libzstd-dev
         qt6-base-dev qt6-qpa-plugins libqt6svg6 'qt6-svg-plugins?' libqcustomplot-dev libqscintilla2-qt6-dev
         libsqlite3-dev libgl-dev libsqlitecpp-dev libvulkan-dev spirv-tools 'spirv-tools-dev?' spirv-headers
         libglib2.0-dev libncurses-dev fonts-dejavu-core xdg-utils)
testing=(libgtest-dev libgmock-dev librapidcheck-dev clang-19 llvm-19 piglit python3-pyopencl python3-mako clpeak
         libopencv-imgproc-dev umockdev libumockdev-dev libegl-dev libgles-dev bash-completion zsh fish man-db
         desktop-file-utils appstream mesa-vulkan-drivers vulkan-validationlayers vulkan-tools glslang-tools glslang-dev
         libvkfft-dev libamdhip64-dev xvfb xauth libglib2.0-bin 'promtool?')
linting=(python3 clang-format-19 clang-tidy-22)
packaging=(debhelper lintian)
bundling=(patchelf xz-utils qt6-wayland)

is_offered() {
    [[ $(apt-cache madison "$1") == *Packages* ]]
}

# Optional packages come along with the others, so that one which is not to be had costs nothing on later runs.
install() {
    local missing=() optional=() package as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt, so nothing is installed; docs/install.md lists what the build needs." >&2
        return
    fi
    for package in "$@"; do
        if [[ $package == *'?' ]]; then
            optional+=("${package%'?'}")
        elif [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    for package in "${optional[@]}"; do
        ! is_offered "$package" || missing+=("$package")
    done
    echo "Installing ${missing[*]}" >&2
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

# In Debian 12 it comes with Prometheus, whose server would start if the package were installed.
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

# Debian 12 has neither the DRM shim nor a Rusticl for AMD's cards, so there they are taken from Debian 13.
unpack_mesa() {
    local release=trixie
    ! is_offered mesa-drm-shim || release=
    if "$root/tests/amd/fetch-mesa.sh" "$build/mesa" $release >&2 &&
        (cd "$build" && "$root/tests/amd/in-mesa.sh" mesa true); then
        export GPULEASH_MESA=$build/mesa
    else
        echo "Mesa cannot be fetched or entered here, so the tests of Rusticl will be skipped." >&2
    fi
}

usage() {
    echo "usage: $0 run [ARGS] | build | test [CTEST ARGS] | lint [FOLDERS] | sanitize address|thread" \
        "| bundle [--no-window] | package" >&2
    exit 2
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
        unpack_mesa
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
        case ${1:-} in
            '') targets=(bundled product) components=(commands benchmarks manual window) ;;
            --no-window) targets=(bundled) components=(commands benchmarks) ;;
            *) usage ;;
        esac
        ninja -C "$build" "${targets[@]}" >&2
        "$root/packaging/bundle.sh" "$build" "$build/gpuleash.tar.xz" "${components[@]}"
        ;;
    package)
        install "${packaging[@]}"
        build_product
        package=$("$root/packaging/deb.sh" "$build")
        lintian --fail-on error "$package" >&2
        echo "$package"
        ;;
    *)
        usage
        ;;
esac
