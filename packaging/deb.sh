#!/usr/bin/env bash
# Makes BUILD_FOLDER/gpuleash_VERSION_ARCHITECTURE.deb from a finished build.
# usage: deb.sh BUILD_FOLDER
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
GPULEASH_BUILD=$(cd "$1" && pwd)
export GPULEASH_BUILD
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

version=$("$GPULEASH_BUILD/bin/gpuleash" --version | cut -d ' ' -f 2)
# Debian wants a maintainer, and a package that is built at home has none unless these say so.
maintainer="${DEBFULLNAME:-Local build} <${DEBEMAIL:-nobody@gpuleash.invalid}>"

mkdir "$stage/gpuleash"
cp -r "$here/debian" "$stage/gpuleash/"
cd "$stage/gpuleash"
for file in debian/{control,changelog}; do
    text=$(<"$file")
    text=${text//@maintainer@/"$maintainer"}
    text=${text//@version@/$version}
    echo "${text//@date@/$(date -R)}" >"$file"
done
dpkg-buildpackage --build=binary --no-sign >&2
mv "$stage"/gpuleash_*.deb "$GPULEASH_BUILD/"
echo "$GPULEASH_BUILD/gpuleash_${version}_$(dpkg --print-architecture).deb"
