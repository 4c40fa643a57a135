# Prints what a host is and whose, as lines of a key and a value. It changes nothing.
say() { printf '%s %s\n' "$1" "$(printf %s "$2" | tr '\n' ' ')"; }

# machine-id(5) asks that the id itself stays on the host.
say identity "$({ echo grigri && { cat /etc/machine-id || uname -n; }; } 2>/dev/null | sha256sum | cut -c 1-32)"
say base "$(. /etc/os-release && echo "$ID@${VERSION_ID:-${VERSION_CODENAME:-rolling}}")"
say machine "$(uname -m)"
say time "$(date +%s)"
say glibc "$(getconf GNU_LIBC_VERSION 2>/dev/null)"
say systemd "$([ -d /run/systemd/system ] && systemctl --version | head -n 1)"
say free "$(df -Pk /var/lib | awk 'NR == 2 { print $4 }')"
say fetcher "$(command -v curl || command -v python3)"
say occupant "$(occupant)"

device=$(ip -o route show default 2>/dev/null | sed -n '1s/.* dev \([^ ]*\).*/\1/p')
say connection "$connection"
say address "$(ip -o addr show ${device:+dev "$device"} scope global 2>/dev/null | awk -F '[ /]+' 'NR == 1 { print $4 }')"

if [ -e "$claim" ] && [ ! -e "$claim/released" ]; then
  say mark "$(cat "$claim/mark.json" 2>/dev/null)"
  say name "$(cat "$claim/name" 2>/dev/null)"
  say id "$(cat "$claim/id" 2>/dev/null)"
  [ ! -e "$claim/note" ] || say note "$(base64 -w 0 "$claim/note")"
  [ ! -e "$stopped" ] || say stopped yes
  controller=grigri-controller.service
  [ ! -e "/etc/systemd/system/$controller" ] || [ "$(systemctl is-active $controller)" != inactive ] || say stopped yes
fi
