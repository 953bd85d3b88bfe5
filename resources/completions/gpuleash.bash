# Completion of gpuleash for bash, which asks the program itself. It needs bash-completion.

_gpuleash() {
    local cur prev words cword also start word
    _init_completion -n =: || return
    local typed=("${words[@]:1:cword}")
    # Readline completes only what follows the = of --option=value.
    if [[ $cur == --*=* ]]; then
        typed=("${words[@]:1:cword-1}" "${cur%%=*}" "${cur#*=}")
        cur=${cur#*=}
    fi
    {
        read -r also start
        while IFS=$'\t' read -r word _; do COMPREPLY+=("$word"); done
    } < <("${words[0]/#\~/$HOME}" __complete "${typed[@]}" 2>/dev/null)

    case $also in
        files) _filedir ;;
        jobs) _filedir '@(toml|cl)' ;;
        folders) _filedir -d ;;
        program)
            # Unlike ours, the shell's words are also split at = and :.
            local offset=$start
            while ((offset < COMP_CWORD)) && [[ ${COMP_WORDS[offset]} != "${words[start]}" ]]; do ((offset++)); done
            _command_offset "$offset"
            ;;
    esac
}

complete -F _gpuleash gpuleash
