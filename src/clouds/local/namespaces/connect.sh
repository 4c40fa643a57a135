# Plugs a machine into the hub. Their network namespaces are descriptors 3 (the hub's) and 4.
# arguments: PORT_NAME MAC ADDRESS/PREFIX GATEWAY
hub() { nsenter --net=/proc/self/fd/3 ip "$@"; }
machine() { nsenter --net=/proc/self/fd/4 ip "$@"; }

# Either end of an earlier cable may linger: the kernel takes a dead namespace apart in its own time.
hub link delete "$1" 2>/dev/null || :
machine link delete eth0 2>/dev/null || :
hub link add "$1" up master br0 type veth peer name eth0 address "$2" netns /proc/self/fd/4
machine -batch - <<COMMANDS
link set lo up
address add $3 dev eth0
link set eth0 up
route replace default via $4
COMMANDS
