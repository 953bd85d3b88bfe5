#!/usr/bin/env bash
# Proves the last commit on fresh systems of one Debian release, as an ordinary user. On one, it is cloned, run, tested,
# packaged and installed by hand. Another gets only the package and what that depends on. If BUNDLE names a bundle, that
# is tried there first, with nothing but PoCL.
#
# usage: sudo [MIRROR=URL] [CCACHE_DIR=FOLDER] [BUNDLE=FILE] fresh-system.sh bookworm|trixie|sid [CTEST ARGS]
# It needs debootstrap, git, Xvfb and xdotool, and about 10 GB under TMPDIR. A compiler cache is only read.
set -euo pipefail

release=${1:?name a release}
shift
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null; rm -rf --one-file-system "$work"' EXIT

step() {
    printf '\n== %s\n' "$*"
}

# What is mounted or started in a system ends with the command. After a chroot, the tests could not enter Mesa's folder.
as_root() {
    unshare --mount --pid --kill-child bash -euc '
        mount --bind "$0" "$0" && mkdir -p "$0/old"
        mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && mount --rbind /sys "$0/sys"
        [[ ! ${CCACHE_DIR:-} ]] || mount --bind -o ro,X-mount.mkdir "$CCACHE_DIR" "$0/ccache"
        cd "$0" && pivot_root . old && umount --lazy /old
        exec env -i PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive "$@"' \
        "$work/$1" "${@:2}"
}

as_user() {
    as_root "$1" runuser -u user -- env PATH=/home/user/.local/bin:/usr/bin ${CI:+CI=$CI} ${screen:+DISPLAY=$screen} \
        ${CCACHE_DIR:+CCACHE_DIR=/ccache CCACHE_READONLY=1 CCACHE_TEMPDIR=/tmp/ccache CCACHE_NOSTATS=1} \
        bash -euc "cd; $2" bash "${@:3}"
}

# Runs a command that should open the window and run a job in it.
expect_window() {
    local screen=$display
    as_user "$1" "$2 history clear >/dev/null; $3 &
                  until $2 history | grep -q 'sine-chain.*done'; do sleep 1; kill -0 \$!; done" &
    DISPLAY=$display timeout 600 xdotool search --sync --onlyvisible --name 'GPU Leash' >/dev/null
    wait $!
}

expect_to_work() {
    as_user "$1" 'gpuleash job reduction --report job.json; grep -q resumable job.json
                  gpuleash run --report run.json -- /opt/workloads chain 64 3000 1; grep -q resumable run.json'
    expect_window "$1" gpuleash 'gpuleash --start sine-chain'
}

mkfifo "$work/display"
Xvfb -displayfd 3 -screen 0 1280x720x24 3>"$work/display" 2>/dev/null &
display=:$(head -n 1 "$work/display")

step "Two fresh systems"
debootstrap --variant=minbase "$release" "$work/source" ${MIRROR:+"$MIRROR"} >/dev/null
apt-config dump Acquire::http Acquire::Check-Valid-Until >"$work/source/etc/apt/apt.conf.d/90host"
as_root source useradd --create-home user
cp -a "$work/source" "$work/binary"

step "A clone, at this checkout's path so that its compiler cache serves"
as_root source apt-get install -qq --no-install-recommends git sudo >/dev/null
echo 'user ALL=(ALL) NOPASSWD: ALL' >"$work/source/etc/sudoers.d/user"
git clone --quiet --bare --no-local "$checkout" "$work/source/srv/gpuleash.git"
as_root source install -d "$checkout"
as_root source chown -R user: /srv/gpuleash.git "$checkout"
as_user source 'git clone --quiet file:///srv/gpuleash.git "$1"' "$checkout"
dev=$(printf %q "$checkout/packaging/dev.sh")

step "dev.sh run, without a display and with one"
as_user source "$dev run"
expect_window source "$(printf %q "$checkout/build/bin/gpuleash")" "$dev run"

step "dev.sh package"
as_user source "$dev package"
cp "$work/source$checkout"/build/gpuleash_*.deb "$work/binary/opt/gpuleash.deb"

step "The package alone${BUNDLE:+, after the bundle alone}"
as_user source 'cc -o workloads "$1/tests/programs/clients/workloads.c" -lOpenCL' "$checkout"
for system in source binary; do
    cp "$work/source/home/user/workloads" "$work/$system/opt/"
done
if [[ ${BUNDLE:-} ]]; then
    as_root binary apt-get install -qq --no-install-recommends pocl-opencl-icd fonts-dejavu-core >/dev/null
    tar -C "$work/binary/opt" -xf "$BUNDLE"
    as_user binary '/opt/gpuleash/install.sh'
    expect_to_work binary
    as_user binary '.local/opt/gpuleash/install.sh --remove; ! command -v gpuleash'
fi
as_root binary apt-get install -qq --no-install-recommends /opt/gpuleash.deb >/dev/null
expect_to_work binary

step "cmake --install, with the checkout gone"
as_user source 'cmake --install "$1/build" --prefix ~/.local >/dev/null' "$checkout"
mv "$work/source$checkout"{,.away}
expect_to_work source
mv "$work/source$checkout"{.away,}

step "dev.sh test"
as_user source "rm -r ~/.local; $dev test \"\$@\"" "$@"
step "All is well"
