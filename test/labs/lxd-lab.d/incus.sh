# shellcheck shell=bash
# Sourced by lxd-lab for LXD_LAB_SERVER=incus: Incus from bookworm-backports in
# LXD's place. Its packages are unpacked into the cache and never installed, so
# the host keeps its LXD, its libraries and its apt sources.

INCUS=$CACHE/incus-r1 # bump the number whenever fetch_server changes
CLIENT=$INCUS/root/usr/bin/incus
DAEMON=/usr/libexec/incus/incusd
INIT=("$CLIENT" admin init)
METADATA=$INCUS/metadata.tar.gz
export INCUS_DIR=$LXD_DIR INCUS_CONF=$LXD_CONF INCUS_SOCKET=$LXD_SOCKET

fetch_server() {
  [[ -f $INCUS/done ]] && return
  say "fetching Incus (once)"
  rm -rf "$INCUS"
  mkdir -p "$INCUS"/apt/{lists,archives}/partial "$INCUS/root"
  apt_sources | sed '/ bookworm main$/{p;s/ bookworm / bookworm-backports /}' >"$INCUS/apt/sources.list"
  local deb apt=(apt-get -qq -o Debug::NoLocking=1 -o "Dir::Cache=$INCUS/apt"
    -o "Dir::State::lists=$INCUS/apt/lists" -o Dir::Etc::sourceparts=-
    -o "Dir::Etc::sourcelist=$INCUS/apt/sources.list")
  # apt adds whatever else they need that the host lacks.
  { "${apt[@]}" update && "${apt[@]}" -y --download-only --reinstall --no-install-recommends \
    install incus-base incus-client; } >"$LAB/log/incus.log" 2>&1 ||
    die "cannot fetch Incus from bookworm-backports; see $LAB/log/incus.log"
  for deb in "$INCUS"/apt/archives/*.deb; do dpkg-deb -x "$deb" "$INCUS/root"; done
  rm -rf "$INCUS/apt"
  write_metadata
  touch "$INCUS/done"
}

# cloud-init's LXD datasource looks for /dev/lxd, which Incus does not provide.
# So an image for Incus has templates that write a NoCloud seed.
write_metadata() (
  mkdir -p "$INCUS/image/templates"
  cd "$INCUS/image" || exit
  echo 'datasource_list: [ NoCloud, None ]' >templates/datasource
  printf '%s: {{ instance.name }}\n' instance-id local-hostname >templates/meta-data
  echo '{{ config_get("cloud-init.user-data", "#cloud-config") }}' >templates/user-data
  cat "$IMAGE/metadata.yaml" - >metadata.yaml <<YAML
templates:
  /etc/cloud/cloud.cfg.d/99-nocloud.cfg: {when: [create, copy], template: datasource}
  /var/lib/cloud/seed/nocloud/meta-data: {when: [create, copy], template: meta-data}
  /var/lib/cloud/seed/nocloud/user-data: {when: [create, copy], template: user-data}
YAML
  tar -czf "$METADATA" metadata.yaml templates
)

# In the lab's own mount namespace.
mount_server() { mount -t overlay overlay -o "ro,lowerdir=$INCUS/root/usr:/usr" /usr; }
