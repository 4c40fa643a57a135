# Installs the agent's service and starts it, without waiting. Runs as root at every boot.
# Given: root, seed, ca_cert, launcher.
#
# Nothing is flushed, which would hold up the boot. Instead each file is compared with what it should hold, so
# whatever a power cut tore is put right at the next boot. Only the shell's own commands see the secrets.
set -eu
home=$root/var/lib/juju
units=$root/etc/systemd/system
service=grigri-agent.service
repaired=

# put PATH TEXT
put() {
  if [ -e "$1" ]; then
    printf '%s\n' "$2" | cmp -s - "$1" && return
    repaired=yes
  fi
  printf '%s\n' "$2" >"$1.new"
  mv -f "$1.new" "$1"
}

umask 022
mkdir -p "$home/runtime" "$units/multi-user.target.wants"
# KillMode: the daemons that hooks have started must outlive the agent.
put "$units/$service" "[Unit]
Description=grigri machine agent
StartLimitIntervalSec=0

[Service]
ExecStart=/bin/sh $home/launch-agent
Restart=always
RestartSec=1
KillMode=process
OOMPolicy=continue
TasksMax=infinity

[Install]
WantedBy=multi-user.target"
ln -sfn "../$service" "$units/multi-user.target.wants/$service"

umask 077
put "$home/seed.json" "$seed"
put "$home/runtime/ca.pem" "$ca_cert"
put "$home/launch-agent" "$launcher"

# systemd finds a new unit by itself, but remembers a torn one.
[ -z "$repaired" ] || systemctl daemon-reload
systemctl start --no-block "$service"
