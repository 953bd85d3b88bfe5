#!/usr/bin/env zsh
# usage: offers.zsh SHELL SHARE_FOLDER LINE. Types LINE into a real shell, and prints what Tab makes of it.
zmodload zsh/zpty
export TERM=dumb SHARE=$2

case $1 in
    fish)
        exec fish --no-config -c 'source $SHARE/fish/vendor_completions.d/gpuleash.fish; complete -C $argv[1]' $3
        ;;
    bash)
        zpty -e shell bash --norc
        zpty -w shell '. /usr/share/bash-completion/bash_completion; . "$SHARE/bash-completion/completions/gpuleash"'
        zpty -w shell 'bind "set show-all-if-ambiguous on"; bind "set page-completions off"'
        ;;
    zsh)
        zpty -e shell zsh -f
        zpty -w shell 'fpath=($SHARE/zsh/site-functions $fpath); autoload compinit; compinit -u -d ~/dump'
        zpty -w shell 'stty rows 200 cols 200; LISTMAX=999; unsetopt list_ambiguous'
        ;;
esac
# Until the prompt is out, the terminal would take the Tab for itself.
zpty -w shell "unset HISTFILE; PS1=RE''ADY"
zpty -r shell ignored '*READY*'
zpty -w shell "$3"$'\t\C-u'"echo DO''NE"
zpty -r shell output '*DONE*'
print -r -- ${output//[$'\r\a']/}
