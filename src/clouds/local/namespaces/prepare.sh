# The second stage of a machine's boot. It runs at every boot, inside the overlay, and becomes systemd.
# arguments: HOST_NAME BOOT_ID
name=$1 boot_id=$2
[ $$ = 1 ] && [ -d /run/grigri/controller ] || { echo "not inside a machine" >&2; exit 1; }
mount() { command mount --no-mtab "$@"; }

# That file is closed to the root of a user namespace.
echo "$name" 2>/dev/null >/proc/sys/kernel/hostname || hostname "$name"
# Of the kernel's settings, only the network's belong to the machine.
mount -o bind,ro /proc/sys /proc/sys
mount --bind /proc/sys/net /proc/sys/net
mount -o remount,bind,rw /proc/sys/net
[ ! -e /proc/sysrq-trigger ] || mount -o bind,ro /proc/sysrq-trigger /proc/sysrq-trigger
mount -t cgroup2 -o nosuid,nodev,noexec cgroup2 /sys/fs/cgroup

mkdir /dev/pts /dev/shm
mount -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 devpts /dev/pts
ln -s pts/ptmx /dev/ptmx
ln -s /proc/self/fd /dev/fd

# These start empty: the host's are blanked out.
mkdir -p /home /etc/systemd/system /var/lib/juju/controller /var/log/journal
mkdir -p -m 700 /root
mkdir -p -m 1777 /tmp /var/tmp
[ ! -d /etc/init.d ] || mkdir -p /etc/rc0.d /etc/rc1.d /etc/rc2.d /etc/rc3.d /etc/rc4.d /etc/rc5.d /etc/rc6.d /etc/rcS.d

[ -s /var/lib/juju/seed.json ] || install -m 600 /run/grigri/seed.json /var/lib/juju/seed.json
rm /run/grigri/seed.json
mount --bind /run/grigri/controller /var/lib/juju/controller

# Units that act on hardware or on the shared kernel, or that redo work which the host has done.
mkdir -p /run/systemd/system/multi-user.target.wants
cd /run/systemd/system
for unit in getty.target systemd-udevd.service systemd-udev-trigger.service systemd-udevd-control.socket \
  systemd-udevd-kernel.socket systemd-binfmt.service systemd-sysctl.service systemd-modules-load.service \
  systemd-random-seed.service systemd-repart.service systemd-firstboot.service systemd-timesyncd.service \
  systemd-pstore.service systemd-journald-audit.socket systemd-hwdb-update.service \
  systemd-journal-catalog-update.service ldconfig.service sys-kernel-config.mount sys-kernel-debug.mount \
  sys-kernel-tracing.mount dev-hugepages.mount sys-fs-fuse-connections.mount proc-sys-fs-binfmt_misc.automount; do
  # systemd takes an empty unit file as a mask.
  : >"$unit"
done
# One with aliases needs the usual form.
ln -s /dev/null systemd-logind.service

cat >grigri-agent.service <<UNIT
[Unit]
Description=grigri machine agent
Wants=dbus.socket
After=dbus.socket
StartLimitIntervalSec=0

[Service]
ExecStart=/run/grigri/node /run/grigri/agent.mjs
ExecStopPost=-/usr/bin/find /run/grigri/console.log -size +1024k -exec truncate -s 0 {} +
Environment=GRIGRI_BOOT_ID=$boot_id
StandardOutput=append:/run/grigri/console.log
Restart=always
RestartSec=100ms
KillMode=process
OOMPolicy=continue
TasksMax=infinity
UNIT
ln -s ../grigri-agent.service multi-user.target.wants
cd /

# As on a real machine, services with a mount namespace of their own follow later mounts and unmounts.
mount --make-rshared /

echo "starting systemd on $name"
# Whoever started us may have died by now. The machine is on record, so it boots all the same.
echo ready 2>/dev/null >&3 || :
dropped=-sys_module,-sys_time,-sys_rawio,-mknod,-syslog,-audit_control,-audit_read,-mac_admin,-mac_override
exec env -i container=grigri "$(command -v setpriv)" --bounding-set "$dropped" \
  /lib/systemd/systemd --unit=multi-user.target 3>&-
