# Completion of grigri for fish.
function __grigri_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l program (string replace -r '^~' -- $HOME $words[1])
    set -e words[1]
    type -q -- $program; or return
    set -l found (printf '%s\n' $words "$current" | $program completion fish --suggest 2>/dev/null)
    if test "$found" = "<files>"
        __fish_complete_path "$current"
    else
        string join \n -- $found
    end
end
complete -c grigri -f -a '(__grigri_complete)'
