#!/usr/bin/env bash
# Builds in a folder of its own and runs tests under sanitizers. It needs the packages of `packaging/dev.sh test`.
#   address    every test, under AddressSanitizer and UBSan
#   thread     the board, the Dispatcher, the pacer and the layers, under ThreadSanitizer
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
kind=${1:-}
case $kind in
    address) sanitizers=address,undefined targets=all tests=. ;;
    thread) sanitizers=thread targets=threaded tests='^threads' ;;
    *)
        echo "usage: $0 address|thread [CTEST ARGS]" >&2
        exit 2
        ;;
esac
shift

build=$root/build/sanitize-$kind
flags="-O0 -g1 -fsanitize=$sanitizers"
# A sanitizer reserves terabytes, so the helpers' limits on their own memory have to go. ThreadSanitizer takes every
# clone for a fork, although the layer's only stands in for a thread, so that is hidden from it.
mkdir -p "$build"
cc -c -fPIC -x c -o "$build/wrappers.o" - <<'END'
#include <sys/resource.h>
int __real_setrlimit(int, const void*);
int __wrap_setrlimit(int what, const void* limit) { return what == RLIMIT_DATA ? 0 : __real_setrlimit(what, limit); }
int __clone(int (*)(void*), void*, int, void*);
int __wrap_clone(int (*work)(void*), void* stack, int flags, void* data) { return __clone(work, stack, flags, data); }
END
linking="-fuse-ld=mold -Wl,--wrap=setrlimit,--wrap=clone $build/wrappers.o"
cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -DGPULEASH_TESTS=ON -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_C_FLAGS="$flags" -DCMAKE_CXX_FLAGS="$flags" -DCMAKE_EXE_LINKER_FLAGS="$linking" \
    -DCMAKE_MODULE_LINKER_FLAGS="$linking"
cmake --build "$build" --parallel "$(nproc)" --target "$targets"

# Most of the processes have no terminal, and some belong to other users.
reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT
chmod 1777 "$reports"
# PoCL is not instrumented, so what it does by itself cannot be judged. A recorder does not wait for its sensors at exit.
export TSAN_OPTIONS=log_path=$reports/report:ignore_noninstrumented_modules=1:report_thread_leaks=0
export UBSAN_OPTIONS=log_path=$reports/report:print_stacktrace=1
# Drivers leak and are crashed on purpose, and Clang's libraries are not instrumented.
export ASAN_OPTIONS=log_path=$reports/report:detect_leaks=0:handle_segv=0:allow_user_poisoning=0:verify_asan_link_order=0
# Nor are Python and piglit, which need the runtime from their start for the layer to join them.
[[ $kind == thread ]] || preload="$(cc -print-file-name=libasan.so) libstdc++.so.6"

status=0
LD_PRELOAD=${preload:-} ctest --test-dir "$build" --output-on-failure --parallel "$(nproc)" --tests-regex "$tests" "$@" || status=1
for report in "$reports"/*; do
    if grep -qsE 'ERROR: |WARNING: ThreadSanitizer|runtime error' "$report"; then
        cat "$report"
        status=1
    fi
done
exit $status
