# A second stage that tries what a real machine needs beyond the first, and leaves nothing running.
[ -x /lib/systemd/systemd ] || { echo "it has no /lib/systemd/systemd" >&2; exit 1; }
mount --no-mtab -t cgroup2 cgroup2 /sys/fs/cgroup
ip link add br0 type bridge
ip link add trial0 master br0 type veth peer name trial1
/run/grigri/node --version >/dev/null || {
  echo "this Node.js does not run in a machine; use a build from nodejs.org" >&2
  exit 1
}
echo ready >&3
