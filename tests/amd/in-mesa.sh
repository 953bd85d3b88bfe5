#!/usr/bin/env bash
# Runs a command with the Mesa that fetch-mesa.sh has unpacked, and no other OpenCL driver. It needs no root. The command
# sees the checkout and the temporary folder where they are, and this system's libraries where Mesa's folder has none.
# usage: in-mesa.sh FOLDER COMMAND...
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
    exec unshare --user --map-root-user --mount "$0" --inside "$@"
fi
root=$(realpath "$2")
libraries=/usr/lib/$(uname -m)-linux-gnu
for folder in /dev /proc /sys "${TMPDIR:-/tmp}" "$(realpath "$(dirname "$0")/../..")"; do
    mount --rbind -o X-mount.mkdir "$folder" "$root$folder"
done
mount --rbind -o X-mount.mkdir "$libraries" "$root/outside"
exec unshare --root "$root" --wd "$PWD" env LD_LIBRARY_PATH="$libraries:/outside" OCL_ICD_VENDORS=rusticl.icd "${@:3}"
