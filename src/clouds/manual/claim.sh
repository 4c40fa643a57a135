# Makes a free host ours. Given: mark, name, id, and removal and removal_path, the script that undoes it all.
refuse_if_taken() {
  found=$(occupant)
  [ -z "$found" ] || { echo "$found" && exit 3; }
}
refuse_if_taken

set -e
draft=$(mktemp -d "$claim.XXXXXX")
trap 'rm -rf "$draft"' EXIT
printf '%s\n' "$mark" >"$draft/mark.json"
printf '%s\n' "$id" >"$draft/id"
printf '%s\n' "$name" >"$draft/name"
for path in $folders; do
  [ ! -L "$path" ] || printf '%s %s\n' "$path" "$(realpath "$path")"
done >"$draft/links"
sync "$draft"/* "$draft"
# A folder cannot be renamed over one that has files, so of two claims at once only one succeeds.
mv -T "$draft" "$claim" || { refuse_if_taken && exit 1; }
sync "${claim%/*}"

printf %s "$removal" >"$removal_path"
chmod 755 "$removal_path"
sync "$removal_path"
# An agent that has just uninstalled itself may not have ended yet.
! systemctl is-active --quiet grigri-agent.service || systemctl stop grigri-agent.service
