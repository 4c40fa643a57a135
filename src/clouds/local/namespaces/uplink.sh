# Gives the hub, whose namespace is descriptor 4, a way out. slirp4netns sits on the bridge as the gateway and turns
# packets into ordinary connections from the host, so nothing needs routing or NAT.
# usage: uplink.sh CIDR
set -eu
hub=/proc/self/fd/4
echo hello >&3
read -r _ <&3
ip() { nsenter --net=$hub ip "$@"; }
ip link show tap0 >/dev/null 2>&1 || ip tuntap add tap0 mode tap
ip link set tap0 master br0 up
exec slirp4netns --cidr="$1" --disable-host-loopback --ready-fd=3 --netns-type=path $hub tap0
