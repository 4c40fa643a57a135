# Starts a controller whose files are in place, and the agent of its machine, now and at every boot.
# Argument: the installation's folder.
set -eu
home=$1
folder=$home/controller
units=/etc/systemd/system
service=grigri-controller.service

fail() {
  echo "$1"
  journalctl --no-pager --quiet --output cat --lines 15 --unit "$service" 2>/dev/null || :
  tail -n 15 "$folder/daemon.log" 2>/dev/null || :
  exit 1
}

# within SECONDS COMMAND...
within() {
  deadline=$(($(date +%s) + $1))
  shift
  until "$@"; do
    [ "$(date +%s)" -lt "$deadline" ] || return 1
    sleep 0.05
  done
}

# The unit makes this file when the process ends.
serving_or_dead() {
  [ -e /run/grigri-controller.ended ] || grep -qs '"ready":true' "$folder/daemon.json"
}

command -v systemctl >/dev/null || fail "this image has no systemd"
within 60 test -S /run/systemd/private || fail "systemd has not started"

cat >"$units/$service" <<UNIT
[Unit]
Description=grigri controller
StartLimitIntervalSec=0

[Service]
ExecStart=$home/node $home/dist/controller.mjs $folder
ExecStopPost=/bin/touch /run/grigri-controller.ended
Restart=always
RestartSec=1
UMask=0077
LimitNOFILE=524288
Environment=MALLOC_MMAP_THRESHOLD_=16384 NODE_OPTIONS=--v8-pool-size=0

[Install]
WantedBy=multi-user.target
UNIT
mkdir -p "$units/multi-user.target.wants"
ln -sfn "../$service" "$units/multi-user.target.wants/$service"
rm -f /run/grigri-controller.ended
systemctl start --no-block "$service"

# Nothing here is written again at boot, so all of it must be on disk, and the image with it. That is begun now, to
# overlap with the controller's start.
sync -f "$home" &

within 120 serving_or_dead || fail "the controller has not started in two minutes"
[ ! -e /run/grigri-controller.ended ] || fail "the controller stopped as it started"
mv "$folder/manifest.next" "$folder/manifest.json"

mkdir -p /var/lib/juju/runtime
cp -lf "$home/node" "$home/dist/agent.mjs" /var/lib/juju/runtime/
sh "$home/boot-agent"
rm "$home/boot-agent"
wait
sync -f "$home"
