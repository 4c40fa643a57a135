# Holds the router's network namespace. Run it under `unshare --net`. When its input ends, as it does however the
# hypervisor dies, it removes every guest and disk.
# Argument: the hypervisor's folder.
echo 1 >/proc/sys/net/ipv4/ip_forward && echo 1 >/proc/sys/net/ipv6/conf/all/forwarding || exit
echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad
echo ready
cat >/dev/null

for note in "$1"/*/cgroup; do
  [ -f "$note" ] && cgroup=$(cat "$note") || continue
  for _ in $(seq 100); do
    [ -d "$cgroup" ] || break
    echo 1 >"$cgroup/cgroup.kill"
    find "$cgroup" -depth -type d -delete 2>/dev/null || sleep 0.1
  done
done
for disk in "$1"/*.disk; do
  [ -f "$disk" ] && losetup --noheadings --output NAME --associated "$disk" | xargs -r losetup --detach
done
ip link delete uplink
rm -rf --one-file-system "$1"
