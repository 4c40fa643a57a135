# What the scripts on a host share. Given: claim, the folder that holds our mark.
export LC_ALL=C PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/snap/bin
connection=${1-}
# Like the stop that it records, this lasts until the next boot.
stopped=/run/grigri-host.stopped
folders="/var/lib/juju /var/log/juju /var/lib/grigri"
cd /

# finish WORD: the last line of each script's output, without which the outcome is unknown.
finish() {
  printf '\ngrigri-has-ended %s\n' "$1"
  exit
}

# Prints a kind and a path, if something has the place that our files would take.
occupant() {
  for path in /etc/systemd/system/jujud-* /lib/systemd/system/jujud-* /var/lib/juju/agents/*/agent.conf; do
    [ ! -e "$path" ] || { echo "juju $path" && return; }
  done
  [ ! -e "$claim" ] || { echo "claimed $claim" && return; }
  [ ! -e /var/lib/juju/seed.json ] || { echo "agent /var/lib/juju/seed.json" && return; }
  for path in $folders; do
    [ -z "$(ls -A "$path/" 2>/dev/null)" ] || { echo "files $path" && return; }
  done
}

# guard MARK ID
guard() {
  [ -e "$claim" ] || finish gone
  [ "$(cat "$claim/mark.json")" = "$1" ] && [ ! -e "$claim/released" ] || finish not-ours
  [ -z "$2" ] || [ "$(cat "$claim/id")" = "$2" ] || finish not-ours
}
