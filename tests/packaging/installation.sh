#!/usr/bin/env bash
# Installs a build under an awkward prefix, moves it, and uses it there.
# usage: installation.sh BUILD_FOLDER
set -euo pipefail
export OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd

here=$(cd "$(dirname "$0")" && pwd)
build=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work" || true' EXIT
cd "$work"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

cmake --install "$build" --prefix "$work/first" >/dev/null
prefix="$work/moved é/gpuleash"
mkdir "$work/moved é" run
mv first "$prefix"
export PATH=$prefix/bin:$PATH HOME=$work XDG_RUNTIME_DIR=$work/run LC_ALL=C.UTF-8
export POCL_CACHE_DIR=${POCL_CACHE_DIR:-$build/share/pocl-cache}
unset XDG_{CONFIG,STATE,CACHE}_HOME
unset LD_PRELOAD # appstreamcli hangs under the runtime that sanitize.sh preloads

echo 'kernel void k(global uint *v) { for (int i = 0; i < 9999; ++i) v[get_global_id(0)] += i; }' >mine.cl
gpuleash job mine.cl --global 64 --set 'v={ count = 64 }' --slice 1ms --report job.json
grep -q resumable job.json || fail "the installed kernel tool did not cut a job"
gpuleash run --report run.json -- "$build/bin/gpuleash-workloads" chain 64 3000 1
grep -q resumable run.json || fail "the installed layer did not cut a launch"
for link in "$prefix"/lib*/gpuleash/loader/libOpenCL.so{,.1}; do
    [[ -L $link && -e $link ]] || fail "$link leads nowhere"
done

if [[ -d $prefix/share/applications ]]; then
    desktop-file-validate "$prefix"/share/applications/gpuleash.desktop
    # Newer releases also want a home page, and there is none to name.
    remarks=$(appstreamcli validate --no-net "$prefix"/share/metainfo/*.xml) ||
        [[ $(grep '^[EW]:' <<<"$remarks") =~ ^W:\ [^\ ]+\ url-homepage-missing$ ]] || fail "AppStream: $remarks"
fi
manual=$(MANWIDTH=200 man --warnings -l "$prefix/share/man/man1/gpuleash.1" 2>warnings)
[[ ! -s warnings ]] || fail "the man page: $(<warnings)"

has_word() {
    grep -qE -- "(^|[^[:alnum:]-])$2([^[:alnum:]-]|$)" <<<"$1"
}

# Everything that --help names must be in the man page, and be offered for completion.
check_command() {
    local help section offers word
    help=$(gpuleash "$@" --help)
    section=$(awk -v heading="^   gpuleash${*:+ $*}( [^a-z]|$)" '/^   [^ ]|^[A-Z]/ { on = $0 ~ heading } on' <<<"$manual")
    [[ $section ]] || fail "the man page lacks gpuleash $*"
    offers=$(gpuleash __complete "$@" - | cut -f 1)
    for word in $(grep -oE '^  -[^ {]+' <<<"$help" | tr , ' '); do
        has_word "$offers" "$word" || fail "gpuleash $* $word is not completed"
        [[ $word =~ ^(-h|--help)$ ]] || has_word "$section" "$word" || fail "the man page lacks gpuleash $* $word"
    done
    for word in $(sed -n '/^Subcommands:/I,$ s/^  \([a-z]\+\) .*/\1/p' <<<"$help"); do
        has_word "$(gpuleash __complete "$@" '' | cut -f 1)" "$word" || fail "gpuleash $* $word is not completed"
        check_command "$@" "$word"
    done
}
check_command

touch manual.txt
mkdir results
for shell in bash zsh fish; do
    while IFS='|' read -r line wanted unwanted; do
        offers=$(timeout 120 "$here/offers.zsh" $shell "$prefix/share" "$line" </dev/null)
        for word in $wanted; do
            has_word "$offers" "$word" || fail "$shell does not offer $word after '$line': $offers"
        done
        [[ ! $unwanted ]] || ! has_word "$offers" "$unwanted" || fail "$shell offers $unwanted after '$line'"
    done <<'CASES'
gpuleash |job history sweep|mine.cl
gpuleash job m|mandelbrot matrix-product mine.cl|manual.txt
gpuleash job mine.cl --set n=1 --de|--device --define --detach|--deep
gpuleash job --protection r|range resumable|whole
gpuleash monitor --format=p|prometheus
gpuleash job --out re|results
gpuleash history show |1 2
gpuleash run --cap=5 -- gpuleash do|doctor
CASES
done
