#!/usr/bin/env bash
# Builds in a folder of its own and runs tests under sanitizers. It needs the packages of `packaging/dev.sh test`.
#   address    every test, under AddressSanitizer and UBSan
#   thread     the board and the Dispatcher, under ThreadSanitizer
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
kind=${1:-}
case $kind in
    address) sanitizers=address,undefined targets=all tests=. ;;
    thread) sanitizers=thread targets=gpuleash-thread-tests tests=^threads$ ;;
    *)
        echo "usage: $0 address|thread [CTEST ARGS]" >&2
        exit 2
        ;;
esac
shift

build=$root/build/sanitize-$kind
flags="-O0 -g1 -fsanitize=$sanitizers"
# A sanitizer reserves terabytes, so the helpers' limits on their own memory have to go.
mkdir -p "$build"
[[ -e $build/no-limits.o ]] || cc -c -x c -o "$build/no-limits.o" - <<<'int __wrap_setrlimit(void) { return 0; }'
linking="-fuse-ld=mold -Wl,--wrap=setrlimit $build/no-limits.o"
cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -DGPULEASH_TESTS=ON -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_C_FLAGS="$flags" -DCMAKE_CXX_FLAGS="$flags" -DCMAKE_EXE_LINKER_FLAGS="$linking"
cmake --build "$build" --parallel "$(nproc)" --target "$targets"

# Most of the processes have no terminal, and some belong to other users.
reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT
chmod 1777 "$reports"
export TSAN_OPTIONS=log_path=$reports/report UBSAN_OPTIONS=log_path=$reports/report:print_stacktrace=1
# Drivers leak and are crashed on purpose, Clang's libraries are not instrumented, nor are programs that the layer joins.
export ASAN_OPTIONS=log_path=$reports/report:detect_leaks=0:handle_segv=0:allow_user_poisoning=0:verify_asan_link_order=0

status=0
ctest --test-dir "$build" --output-on-failure --parallel "$(nproc)" --tests-regex "$tests" "$@" || status=1
for report in "$reports"/*; do
    if grep -qsE 'ERROR: |WARNING: ThreadSanitizer|runtime error' "$report"; then
        cat "$report"
        status=1
    fi
done
exit $status
