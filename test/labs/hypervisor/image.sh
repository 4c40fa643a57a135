# Turns a local machine into a cloud's image, just before systemd starts: no agent, but an sshd and the user data.
umount --no-mtab /var/lib/juju/controller
rmdir /var/lib/juju/controller
[ -s /var/lib/juju/seed.json ] || rm -r /var/lib/juju
units=/run/systemd/system
rm $units/grigri-agent.service $units/multi-user.target.wants/grigri-agent.service

rm -f /etc/ssh/sshd_not_to_be_run
if [ ! -e /etc/ssh/image-keys-made ]; then
  rm -f /etc/ssh/ssh_host_*
  ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/ssh_host_ed25519_key
  : >/etc/ssh/image-keys-made
fi

# After sshd, which so shows the image's own key for a while, as it may on a real cloud.
cat >$units/user-data.service <<UNIT
[Unit]
Wants=ssh.service dbus.socket
After=ssh.service dbus.socket

[Service]
Type=oneshot
ExecStart=/bin/sh /etc/user-data.sh
StandardOutput=append:/run/grigri/console.log
UNIT
ln -s ../user-data.service $units/multi-user.target.wants
