# Writes a tarball of a new system to standard output. Run it as PID 1 of new PID and mount namespaces.
# arguments: CODENAME PACKAGES KEYRING    Standard input holds apt's sources, which may have passwords in them.
set -eu
[ $$ = 1 ] || { echo "not in a namespace of its own" >&2; exit 1; }
# The system is put together in memory, so nothing is left of it however this ends.
mount --no-mtab -t tmpfs tmpfs /tmp
apt-config dump | grep -iE '^Acquire::https?::Proxy(::[^ ]+)? "' >/tmp/proxies || :

mmdebstrap --mode=unshare --variant=minbase --format=tar --include="$2" --keyring="$3" --aptopt=/tmp/proxies \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  --setup-hook='[ ! -d /etc/apt/mirrors ] || cp -R /etc/apt/mirrors "$1/etc/apt"' \
  "$1" - -
