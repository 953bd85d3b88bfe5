#!/usr/bin/env bash
# Unpacks Rusticl, lavapipe and the DRM shim, with all that they need, into a folder: from a release of Debian's, or else
# from this system's own sources. It needs no root, and changes nothing outside that folder.
# usage: fetch-mesa.sh FOLDER [RELEASE]
set -euo pipefail

root=$(realpath -m "$1")
packages=(mesa-opencl-icd mesa-vulkan-drivers mesa-drm-shim coreutils dash)
grep -qsxF "${packages[*]}" "$root/complete" && exit

state=$root/apt
mkdir -p "$state"/{lists,archives}/partial
apt=(apt-get -qq -o Dir::State::lists="$state/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$state"
     -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)")
if (($# > 1)); then
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${MIRROR:-http://deb.debian.org/debian} $2 main" \
        >"$state/sources.list"
    apt+=(-o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=/dev/null)
fi
"${apt[@]}" update
"${apt[@]}" install --download-only --no-install-recommends "${packages[@]}"
for package in "$state"/archives/*.deb; do
    dpkg -x "$package" "$root"
done
rm -r "$state"
for folder in bin lib lib64; do
    ln -sfn usr/$folder "$root/$folder"
done
echo "${packages[*]}" >"$root/complete"
