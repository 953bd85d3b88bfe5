#!/usr/bin/env bash
# Runs piglit's OpenCL tests natively, under `gpuleash run`, and with --slice min, and lists those whose results differ.
# usage: compare-piglit.sh OUTPUT_FOLDER [PATTERN]    PIGLIT names piglit's folder, and gpuleash must be on the path.
set -uo pipefail

piglit=${PIGLIT:-/usr/lib/x86_64-linux-gnu/piglit}
out=$1
mkdir -p "$out"
export piglit out

compare() {
    local test=$1 log=$out/${1//\//_} command=("$piglit/$1")
    [[ $test == tests/* ]] && command=("$piglit/bin/cl-program-tester" "$piglit/$test")
    export XDG_RUNTIME_DIR=$log.xdg XDG_STATE_HOME=$log.xdg PIGLIT_SOURCE_DIR=$piglit
    results() {
        timeout 600 "${@:2}" "${command[@]}" 2>"$log.$1.err" | grep '^PIGLIT' >"$log.$1"
        echo "status ${PIPESTATUS[0]}" >>"$log.$1"
    }
    results native env
    results usual gpuleash run --
    results finest gpuleash run --slice min --
    if cmp -s "$log.native" "$log.usual" && cmp -s "$log.native" "$log.finest"; then
        echo "same $test"
    else
        echo "DIFFERS $test"
    fi
}
export -f compare

cd "$piglit" && find bin/cl-api-* bin/cl-custom-* tests/cl/program/execute -type f ! -name '*.h' ! -name '*.inc' |
    grep -E "${2:-.}" | sort | xargs -P "$(nproc)" -I{} bash -c 'compare {}'
