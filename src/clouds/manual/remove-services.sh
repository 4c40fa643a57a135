# Takes grigri off this host: its services, files, storage and containers, and the settings that its agent applied.
# What charms have installed stays. If it fails, put that right and run it again.
#
# Given: claim, the folder that holds grigri's mark, and self, this script's path.
# With --from-agent the agent is left to end by itself, so that it can report first.
set -eu
export LC_ALL=C PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/snap/bin
home=/var/lib/juju
units=/etc/systemd/system
cd /
exec </dev/null

fail() {
  echo "remove-grigri-services: $1" >&2
  exit 1
}

case "$*" in
"") services="grigri-controller.service grigri-agent.service" ;;
--from-agent) services= ;;
*) fail "it takes no arguments, and removes grigri and its data from this host" ;;
esac
[ "$(id -u)" = 0 ] || fail "run it as root"
mark=$(cat "$claim/mark.json" 2>/dev/null) || fail "this host does not carry grigri's mark, and was left alone"
case $mark in
'{"version":1,'*) ;;
*) fail "the mark in $claim is damaged, or a newer grigri wrote it; the host was left alone" ;;
esac

# field NAME JSON
field() { printf %s "$2" | sed -n "s/.*\"$1\":\"\([^\"]*\)\".*/\1/p"; }

folders="$home /var/log/juju /dev/grigri"
[ "$(field role "$mark")" != controller ] || folders="$folders /var/lib/grigri"

# The claim found our folders empty. Since then Juju may have moved in, or a link may have come to lead elsewhere.
check_folders() {
  for path in "$home"/agents/*/agent.conf; do
    [ ! -e "$path" ] || fail "Juju's agent shares our folders ($path): remove it first; the host was left alone"
  done
  for folder in $folders; do
    [ -L "$folder" ] && [ -n "$(ls -A "$folder/" 2>/dev/null)" ] || continue
    target=$(realpath "$folder")
    grep -qsxF "$folder $target" "$claim/links" ||
      fail "$folder has become a link to $target, whose files may not be ours: delete the link, or put a folder with our files in its place"
  done
}

stop_services() {
  for service in $services; do
    systemctl stop "$service" 2>/dev/null || ! systemctl is-active --quiet "$service" || fail "cannot stop $service"
    # The daemons that hooks have started outlive the agent.
    systemctl kill --signal=KILL "$service" 2>/dev/null || :
  done
}

ask_lxd() { lxc --force-local query --wait "$@"; }

# Not by "lxc delete": on a busy host it can miss the event that says LXD is done, and then waits for ever.
delete_container() {
  ask_lxd "/1.0/instances/$1/state?project=default" | grep -q '"status": *"Stopped"' ||
    ask_lxd --request PUT --data '{"action":"stop","force":true}' "/1.0/instances/$1/state?project=default" >/dev/null ||
    return
  ask_lxd --request DELETE "/1.0/instances/$1?project=default" >/dev/null
}

# Only this machine's own: the same LXD may be a cloud of the same controller. A copy has the mark, but another name.
remove_containers() {
  # The agent notes which LXD it uses before its first container.
  choice=$(cat "$home"/agents/*/lxd.json 2>/dev/null) || return 0
  export LXD_DIR=/var/lib/lxd
  [ "$(field kind "$choice")" != snap ] || LXD_DIR=/var/snap/lxd/common/lxd
  [ -e "$LXD_DIR/database" ] || [ -e "$LXD_DIR/unix.socket" ] || return 0
  # It would otherwise keep settings in root's home, and might follow them to another server.
  export LXD_CONF="$claim/lxc"
  lxc="lxc --force-local --project default"
  names=$($lxc list --format csv --columns n) || fail "cannot list the containers in this host's LXD; is it running?"
  for name in $(echo "$names" | grep '^grigri-'); do
    theirs=$($lxc config get "$name" user.grigri.mark) || fail "cannot read the mark of container $name"
    [ "$(field name "$theirs")" = "$name" ] || continue
    case "$(field controller "$theirs") $(field model "$theirs") $(field machine "$theirs")" in
    "$(field controller "$mark") $(field model "$mark") $(field machine "$mark")/lxd/"*)
      delete_container "$name" || fail "cannot delete container $name"
      ;;
    esac
  done
}

forget_settings() {
  [ ! -e "$home/undo-settings" ] || sh "$home/undo-settings" || fail "cannot take back the agent's settings"
  rm -f "$home/undo-settings"
}

# recorded FIELD: its value for each store that the agent has set up.
recorded() { cat "$home"/agents/*/storage.json 2>/dev/null | grep -o "\"$1\":\"[^\"]*" | cut -d '"' -f 4; }

# The newest first, with findmnt's escapes. They are the mounts of our storage, and any among our files.
our_mounts() {
  table=$(findmnt --raw --noheadings --output TARGET,SOURCE) || fail "cannot list this host's mounts"
  printf '%s\n' "$table" | tac | uuids=$(recorded uuid) sources="$loops $(recorded id | sed 's|/|-|; s/^/grigri-/')" \
    within=$(realpath -m $folders) awk '
    BEGIN {
      split(ENVIRON["uuids"], uuid); split(ENVIRON["sources"], source); split(ENVIRON["within"], folder, "\n")
      for (i = 1; i < 256; i++) byte[sprintf("%02x", i)] = sprintf("%c", i)
    }
    {
      count = split($1, part, /\\x/); point = part[1]
      for (i = 2; i <= count; i++) point = point byte[substr(part[i], 1, 2)] substr(part[i], 3)
      ours = 0
      for (i in uuid) if (index($2, uuid[i])) ours = 1
      for (i in source) if ($2 == source[i]) ours = 1
      for (i in folder) if (index(point, folder[i] "/") == 1) ours = 1
      if (ours) print $1
    }'
}

# each_mount COMMAND...
each_mount() {
  our_mounts | while read -r point; do "$@" --no-canonicalize "$(env printf %b "$point")" || :; done
}

remove_storage() {
  loops=
  for file in "$home"/storage-data/*.img; do
    [ ! -e "$file" ] || loops="$loops $(losetup --noheadings --output NAME --associated "$file")"
  done
  # Otherwise unmounting a recursive bind would also unmount the originals of what is mounted in it.
  each_mount mount --make-rslave
  each_mount umount --lazy
  # Deleting our folders would delete whatever is mounted in them.
  left=$(our_mounts)
  [ -z "$left" ] || fail "cannot unmount $left"
  for loop in $loops; do losetup --detach "$loop"; done
  cat "$home"/agents/*/storage.json 2>/dev/null | grep -o '"point":"[^"]*"[^{}]*"madePoint":true' | while read -r record; do
    rmdir "$(field point "$record")" 2>/dev/null || :
  done
}

remove_units() {
  for unit in grigri-controller.service grigri-agent.service grigri-storage.service; do
    rm -f "$units/$unit" "$units"/*.wants/"$unit"
  done
  rmdir "$units/multi-user.target.wants" "$units/sysinit.target.wants" 2>/dev/null || :
  systemctl stop grigri-storage.service 2>/dev/null || :
  systemctl daemon-reload || :
  systemctl reset-failed 'grigri-controller*' 'grigri-agent*' 'grigri-storage*' 2>/dev/null || :
}

remove_files() {
  for link in /usr/bin/juju-exec /usr/bin/juju-run; do
    case $(readlink "$link") in "$home"/tools/*/exec-from-outside) rm -f "$link" ;; esac
  done
  for folder in $folders; do
    [ -e "$folder" ] || continue
    # It may be a link or a mount point that the host's owner made, which stays.
    find "$folder/" -xdev -mindepth 1 -delete || fail "cannot empty $folder"
    rmdir "$folder" 2>/dev/null || :
  done
  rm -f /run/grigri-controller.ended /run/grigri-host.stopped
}

check_folders
stop_services
remove_containers
forget_settings
remove_storage
remove_units
remove_files
# Last and in one step: until then, this can be run again.
sync -f "$claim"
rm -rf "$claim.gone"
mv "$claim" "$claim.gone"
rm -rf "$claim.gone" "$self"
echo "grigri has been taken off this host"
