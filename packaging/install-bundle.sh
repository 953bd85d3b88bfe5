#!/usr/bin/env bash
# Puts this copy of GPU Leash into ~/.local, with its command, desktop entry, man page and completions; or takes it out.
# It never replaces a file that it did not put there. Settings and the history are left alone.
# usage: install.sh [--remove]
set -euo pipefail

bundle=$(dirname "$(readlink -f "$0")")
prefix=$HOME/.local
data=${XDG_DATA_HOME:-$prefix/share}
home=$prefix/opt/gpuleash

fail() {
    echo "install.sh: $*" >&2
    exit 1
}

# Outside its own folder there are only links into that. Each line is a link's place in the bundle, a tab, and its own.
links() {
    printf '%s\t%s\n' bin/gpuleash "$prefix/bin/gpuleash"
    (cd "$1/share" && find applications icons metainfo man bash-completion zsh fish -type f 2>/dev/null || true) |
        while read -r file; do printf '%s\t%s\n' "share/$file" "$data/$file"; done
}

is_ours() {
    [[ $(readlink "$1") == "$home"/* ]]
}

remove() {
    while IFS=$'\t' read -r _ link; do
        ! is_ours "$link" || rm "$link"
    done < <(links "$home")
    local made=()
    [[ ! -e $home/folders-made ]] || mapfile -t made <"$home/folders-made"
    rm -r "$home"
    for folder in "${made[@]}"; do
        rmdir "$folder" 2>/dev/null || true
    done
}

# Notes the folders that are new, the deepest first, so that they can go again.
make_folder() {
    [[ -d $1 ]] && return
    make_folder "$(dirname "$1")"
    mkdir "$1"
    folders_made=("$1" "${folders_made[@]}")
}

install_bundle() {
    [[ $bundle != "$(readlink -m "$home")" ]] || fail "this is the installed copy; --remove takes it out"
    [[ $home != *[:$'\n']* ]] || fail "GPU Leash cannot run from $home, whose name has a colon or a new line"
    [[ ! -e $home || -e $home/folders-made ]] || fail "$home is in the way"
    while IFS=$'\t' read -r _ link; do
        [[ ! -e $link && ! -L $link ]] || is_ours "$link" || fail "$link is in the way"
    done < <(links "$bundle")

    [[ ! -e $home ]] || remove
    folders_made=()
    make_folder "$(dirname "$home")"
    mkdir "$home"
    touch "$home/folders-made"
    cp -a "$bundle/." "$home"
    while IFS=$'\t' read -r file link; do
        make_folder "$(dirname "$link")"
        ln -sfn "$home/$file" "$link"
    done < <(links "$home")
    printf '%s\n' "${folders_made[@]}" >"$home/folders-made"

    # A desktop's PATH often lacks ~/.local/bin. An entry's command is escaped once as a word, and again as a string.
    local entry=$home/share/applications/gpuleash.desktop
    if [[ -e $entry ]]; then
        local command text
        command=$(sed 's/[\\"`$]/\\&/g; s/\\/\\\\/g; s/%/%%/g' <<<"$home/bin/gpuleash")
        text=$(<"$entry")
        printf '%s\n' "${text/Exec=gpuleash/"Exec=\"$command\""}" >"$entry"
    fi
    echo "GPU Leash is installed. $home/install.sh --remove takes it out."
    [[ :$PATH: == *":$prefix/bin:"* ]] || echo "Add $prefix/bin to your PATH to use it in a terminal."
}

case $* in
    '') install_bundle ;;
    --remove)
        [[ -e $home/folders-made ]] || fail "GPU Leash is not installed in $prefix"
        remove
        echo "GPU Leash is removed."
        ;;
    *) fail "usage: install.sh [--remove]" ;;
esac
