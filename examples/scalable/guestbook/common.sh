# Shared by this bundle's charms. A charm is deployed alone, so each has a copy.
set -eu

# A process machine is the user's own computer, where a charm must not install or start anything.
if [ -n "${GRIGRI_MACHINE_ROOT:-}" ]; then
  exec status-set blocked "needs a machine of its own, with apt and systemd: see grigri doctor local, or use another cloud"
fi

install_packages() {
  status-set maintenance "installing $*"
  export DEBIAN_FRONTEND=noninteractive
  set -- --yes --quiet --no-install-recommends --no-upgrade --option DPkg::Lock::Timeout=600 "$@"
  # The lists are fetched only if they turn out to be missing or stale.
  apt-get install "$@" || { apt-get update --quiet && apt-get install "$@"; }
}

package_version() {
  dpkg-query --show --showformat '${source:Upstream-Version}' "$1"
}
