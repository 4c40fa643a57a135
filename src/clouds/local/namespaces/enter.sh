# Runs a program inside a machine as sshd would: as a user, in that user's home, with a fresh environment.
# arguments: USER PROGRAM...    An empty USER is ubuntu, or root on a machine that has no sudo.
set -eu
user=$1
shift
refuse() { echo "ERROR $1" >&2; exit 255; }
[ -d /run/grigri/controller ] || refuse "not inside a machine"
[ -n "$user" ] || { command -v sudo >/dev/null && user=ubuntu; } || user=root

# Made at the first visit, so that no boot pays for it. The host may have lent the account, but never its home.
made=/etc/sudoers.d/90-grigri-ubuntu
if [ "$user" = ubuntu ] && [ ! -e $made ]; then
  (
    flock 9
    getent passwd ubuntu >/dev/null || useradd --create-home --shell "$(command -v bash || echo /bin/sh)" ubuntu || exit
    install -d -m 750 -o ubuntu -g "$(id -g ubuntu)" ~ubuntu || exit
    umask 027
    mkdir -p "${made%/*}" && echo 'ubuntu ALL=(ALL) NOPASSWD:ALL' >$made
  ) 9>/run/grigri/ubuntu.lock || refuse "cannot make the user ubuntu; try root@ before the target"
fi

entry=$(getent passwd "$user") || refuse "this machine has no user \"$user\""
IFS=: read -r user _ uid gid _ home shell <<ENTRY
$entry
ENTRY
cd "$home" 2>/dev/null || cd /
exec setpriv --reuid "$uid" --regid "$gid" --init-groups \
  env HOME="$home" USER="$user" LOGNAME="$user" SHELL="${shell:-/bin/sh}" "$@"
