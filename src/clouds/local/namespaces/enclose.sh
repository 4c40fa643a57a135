# The first stage of a machine's boot: PID 1 of new namespaces, while the host's files are still in view.
# usage: enclose.sh FOLDER LOWER_LAYER CGROUP SOCKET_FOLDER NODE [ARGUMENTS_OF_THE_SECOND_STAGE...]
#
# No failure here can write to the host. The script first makes every mount read-only, but for the machine's own
# folder, and reads that back from the kernel. The second stage runs only once / has been shown to be the overlay.
set -eu
folder=$1 lower=$2 cgroup=$3 sockets=$4 node=$5
shift 5
umask 022

refuse() { echo "$1" >&2; exit 1; }
mount() { command mount --no-mtab "$@"; }
mounts() { grep -cE "$1" /proc/self/mountinfo; }

[ $$ = 1 ] || refuse "not in a namespace of its own"

# This /proc is still the host's, so it gives our PID as the host knows it.
read -r pid _ </proc/self/stat
echo "$pid" >&3
read -r _ <&3
echo 0 >"$cgroup/cgroup.procs"

mount --bind "$folder" "$folder"
# mount_setattr(AT_FDCWD, "/", AT_RECURSIVE, {MOUNT_ATTR_RDONLY}), which also reaches mounts that others cover.
perl -e 'syscall(442, -100, my $path = "/", 0x8000, my $set = pack("Lx28", 1), 32) == 0
  or die "cannot make the host read-only, which takes Linux 5.12: $!\n"'
[ "$(mounts '^([^ ]+ ){5}rw')" = 0 ] || refuse "the host's files are still writable"
mount -o remount,bind,rw "$folder"
cd "$folder"

# Only the host's own root has all the ids. Any other cannot record a renamed folder, nor use loop devices.
is_host_root() { [ ! -e /proc/self/uid_map ] || grep -q ' 4294967295$' /proc/self/uid_map; }
if is_host_root; then marks=redirect_dir=on; else marks=userxattr; fi

# Relative paths, because these options cannot quote a comma or a colon.
[ "$lower" = / ] || { ln -sfn "$lower" lower; lower=lower; }
overlay=grigri-$pid
mount -t overlay -o "lowerdir=$lower,upperdir=upper,workdir=work,$marks,index=off,metacopy=off" "$overlay" root

mount -t tmpfs -o mode=755,nosuid tmpfs root/dev
for device in null zero full random urandom tty; do
  : >"root/dev/$device"
  mount --bind "/dev/$device" "root/dev/$device"
done
# A user namespace can mount these only while the host's are in view.
mount -t proc -o nosuid,nodev,noexec proc root/proc
mount -t sysfs -o ro,nosuid,nodev,noexec sysfs root/sys

# What the machine gets from the host. Binds of the host's mounts stay read-only.
mount -t tmpfs -o mode=755,nosuid,nodev tmpfs root/run
mkdir root/run/grigri root/run/grigri/controller
cp agent.mjs seed.json second-stage.sh root/run/grigri
: >root/run/grigri/node
: >root/run/grigri/console.log
mount --bind "$node" root/run/grigri/node
mount --bind console.log root/run/grigri/console.log
mount --bind "$sockets" root/run/grigri/controller
# No device can be opened through this mount. The agent takes from it only the loop devices that it sets up itself.
if is_host_root; then
  mkdir -m 700 root/run/grigri/host root/run/grigri/host/dev
  mount -o bind,ro,nodev /dev root/run/grigri/host/dev
fi

cd root
pivot_root . .
umount --no-mtab --lazy .
cd /
[ "$(mounts '^([^ ]+ ){4}/ ')" = 1 ] && [ "$(mounts "^([^ ]+ ){4}/ .* - overlay $overlay ")" = 1 ] ||
  refuse "/ is not the machine's overlay"

exec unshare --cgroup sh -eu /run/grigri/second-stage.sh "$@"
