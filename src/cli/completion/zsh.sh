#compdef grigri
# Completion of grigri for zsh.
_grigri() {
  local -a found
  found=(${(f)"$(printf '%s\n' "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" |
    "${${(Q)words[1]}/#\~/$HOME}" completion zsh --suggest 2>/dev/null)"})
  if [[ $found[1] == "<files>" ]]; then
    compset -P '*='
    _files
  else
    compadd -S '' -- ${(M)found:#*:}
    compadd -- ${found:#*:}
  fi
}
# In a folder of $fpath, this file is itself the function's first call.
if [[ $funcstack[1] == _grigri ]]; then _grigri "$@"; else compdef _grigri grigri; fi
