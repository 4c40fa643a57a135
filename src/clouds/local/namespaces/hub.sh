# Holds the network namespace in which the machines' bridge lives. Run it under `unshare --net`.
set -eu
ip link add br0 up type bridge
echo hello >&3
read -r _ <&3
exec sleep infinity 3>&-
