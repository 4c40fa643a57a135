# Completion of grigri for bash.
_grigri() {
  # COMP_WORDS is also split at = and :, which grigri's words contain.
  local line=${COMP_LINE:0:COMP_POINT} words found
  IFS=$' \t' read -ra words <<<"$line"
  [[ $line == *[[:space:]] ]] && words+=("")
  local current=${words[${#words[@]} - 1]}
  local kept=${current%"$2"}
  COMPREPLY=()
  while IFS= read -r found; do
    if [[ $found == "<files>" ]]; then
      compopt -o default 2>/dev/null
    else
      COMPREPLY+=("${found#"$kept"}")
      [[ $found == *: ]] && compopt -o nospace 2>/dev/null
    fi
  done < <(printf '%s\n' "${words[@]:1}" | "${1/#\~/$HOME}" completion bash --suggest 2>/dev/null)
  return 0
}
complete -F _grigri grigri
