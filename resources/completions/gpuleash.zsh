#compdef gpuleash
# Completion of gpuleash for zsh, which asks the program itself.

local -a typed=("${(@Q)words[2,CURRENT-1]}") lines candidates
compset -P 1 '--*=' && typed+=("${IPREFIX%=}")
lines=("${(@f)$(${~words[1]} __complete "${typed[@]}" "${(Q)PREFIX}" 2>/dev/null)}")
candidates=("${(@)${(@)lines[2,-1]%$'\t'}/$'\t'/:}")

local ret=1
((${#candidates})) && _describe -V gpuleash candidates && ret=0
case $lines[1] in
    files) _files && ret=0 ;;
    jobs) _files -g '*.(toml|cl)(-.)' && ret=0 ;;
    folders) _files -/ && ret=0 ;;
    program\ *)
        local -i start=${lines[1]#program }
        shift $start words
        ((CURRENT -= start))
        _normal && ret=0
        ;;
esac
return ret
