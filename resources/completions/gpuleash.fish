# Completion of gpuleash for fish, which asks the program itself.

function __gpuleash_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l option
    if string match -qr -- '^--[^=]+=' "$current"
        set option (string split -m 1 = -- $current)
        set -a words $option[1]
        set current $option[2]
    end
    set -l lines ($words[1] __complete $words[2..] "$current" 2>/dev/null)
    set -l candidates $lines[2..]

    switch "$lines[1]"
        case files
            set -a candidates (__fish_complete_path "$current")
        case jobs
            set -a candidates (__fish_complete_path "$current" | string match -er '(/|\.toml|\.cl)(\t|$)')
        case folders
            set -a candidates (__fish_complete_directories "$current" '')
        case 'program *'
            set -l start (math (string replace 'program ' '' $lines[1]) + 1)
            set words (commandline -opc | string escape)
            complete -C (string join ' ' -- $words[$start..] (commandline -ct | string collect -a))
            return
    end
    set -q option[1]; and set candidates $option[1]=$candidates
    string join \n -- $candidates
end

complete -c gpuleash -f -k -a '(__gpuleash_complete)'
