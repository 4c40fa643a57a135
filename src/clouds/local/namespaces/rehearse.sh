# Tries what a boot asks of the kernel, with no image to boot. Run it in new mount, PID and network namespaces.
# arguments: FOLDER CGROUP NODE
set -eu
[ $$ = 1 ] || { echo "not in a namespace of its own" >&2; exit 1; }
attempt() { what=$1; shift; said=$("$@" 2>&1) || { echo "cannot $what: $said" >&2; exit 1; }; }

read -r pid _ </proc/self/stat
echo "$pid" >&3
read -r _ <&3
echo 0 >"$2/cgroup.procs"

cd "$1"
mkdir lower upper work root proc sys
: >node
attempt "mount an overlay in ${1%/*}" \
  mount --no-mtab -t overlay -o lowerdir=lower,upperdir=upper,workdir=work,userxattr overlay root
attempt "mount /proc" mount --no-mtab -t proc -o nosuid,nodev,noexec proc proc
attempt "mount /sys" mount --no-mtab -t sysfs -o ro,nosuid,nodev,noexec sysfs sys
attempt "make a bridge" ip link add br0 type bridge
attempt "make a veth pair" ip link add trial0 master br0 type veth peer name trial1
mount --no-mtab --bind "$3" node
attempt "run this Node.js away from its own folder, as a build from nodejs.org does" ./node --version
echo ready >&3
