# Claims this host, installs the agent and waits for it to enrol. If it fails, the host is left as it was found.
# Given: what claim.sh is, and claim_script, boot_script, oldest_glibc and patience.
fail() {
  echo "grigri: cannot add this host: $1" >&2
  exit 1
}

undo() {
  (set -- && eval "$removal") >&2
  fail "$1"
}

# A client may leave this file where anyone can read its token. If the script came as input, $0 is another file.
case $0 in /*) ! grep -qsF "id='$id'" "$0" || rm -f "$0" ;; esac

[ "$(id -u)" = 0 ] || fail "run this as root"
[ -d /run/systemd/system ] || fail "it does not run systemd"
command -v curl >/dev/null || command -v python3 >/dev/null || fail "it has neither curl nor python3"
[ "$(getconf GNU_LIBC_VERSION | cut -d . -f 2)" -ge "$oldest_glibc" ] 2>/dev/null ||
  fail "the agent needs glibc 2.$oldest_glibc or newer"
found=$(occupant)
[ -z "$found" ] || fail "it is in use by Juju or grigri, since it has ${found#* }"

# On its own line: as a condition, it would ignore its `set -e`.
(
  umask 077
  eval "$claim_script"
)
if [ $? != 0 ]; then
  [ "$(cat "$claim/id" 2>/dev/null)" != "$id" ] || undo "cannot write its mark"
  fail "cannot write its mark"
fi
printf %s "$boot_script" | sh && sync -f /var/lib /etc || undo "cannot install the agent"

# An agent learns the controller's epoch by enrolling.
deadline=$(($(date +%s) + patience))
until grep -qsE '"epoch": ?[1-9]' /var/lib/juju/agents/*/identity.json; do
  if [ "$(date +%s)" -ge "$deadline" ]; then
    journalctl --no-pager --lines 8 --unit grigri-agent.service >&2
    undo "its agent did not reach the controller within $patience s"
  fi
  sleep 0.25
done
