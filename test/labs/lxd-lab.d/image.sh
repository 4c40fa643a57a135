# shellcheck shell=bash
# Sourced by lxd-lab: the host's packages, and the containers' image.

install_packages() {
  local package missing=()
  for package in lxd lxd-client lxcfs dnsmasq-base nftables iproute2 btrfs-progs \
    mmdebstrap zstd curl; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  apt-get -qq update || say "apt-get update failed; trying the lists already here"
  DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=900 \
    --no-install-recommends install "${missing[@]}" >"$LAB/log/apt.log" 2>&1 ||
    die "installation failed; see $LAB/log/apt.log"
}

# The Debian 12 sources this machine itself uses, one "deb" line each.
apt_sources() {
  # shellcheck disable=SC2016 # apt expands these, not the shell
  apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' |
    grep -E ' (bookworm|bookworm-updates|bookworm-security) main$' | sort -u
}

# Runs inside mmdebstrap, with the new root filesystem as $1.
customize_image() {
  cd "$1"
  # The LXD datasource reads a unix socket. With no other source listed,
  # cloud-init never looks for a metadata service on the network.
  printf '%s\n' 'datasource_list: [ LXD, None ]' 'network: {config: disabled}' \
    'apt: {preserve_sources_list: true}' 'ssh_genkeytypes: [ed25519]' \
    'locale: false' >etc/cloud/cloud.cfg.d/99-lab.cfg
  printf '%s\n' 'auto eth0' 'iface eth0 inet dhcp' >etc/network/interfaces.d/eth0
  printf '%s\n' '127.0.0.1 localhost' '::1 localhost' >etc/hosts
  # Keep nothing that identifies the build host or must differ per container.
  rm -f etc/hostname etc/ssh/ssh_host_* var/lib/dbus/machine-id etc/apt/apt.conf.d/99mmdebstrap
  : >etc/machine-id
  : >etc/resolv.conf
  # Timers only add noise to tests; binfmt fails and leaves systemd "degraded".
  rm -f etc/systemd/system/timers.target.wants/*
  ln -s /dev/null etc/systemd/system/systemd-binfmt.service
}

build_image() {
  [[ -f $IMAGE/done ]] && return
  say "building the container image (once)"
  local sources proxy='' options=()
  mapfile -t sources < <(apt_sources)
  ((${#sources[@]})) || die "apt knows no Debian 12 source; run apt-get update"
  eval "$(apt-config shell proxy Acquire::http::Proxy)"
  [[ -z $proxy ]] || options+=("--aptopt=Acquire::http::Proxy \"$proxy\"")
  mkdir -p "$IMAGE"
  # A private mount namespace, so an interrupted build leaves no mounts behind.
  unshare --mount mmdebstrap --mode=root --variant=minbase "${options[@]}" \
    --include=systemd,systemd-sysv,dbus,ifupdown,isc-dhcp-client,iproute2,procps,sudo \
    --include=cloud-init,python3,python3-yaml,openssh-server,ca-certificates,curl \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
    --dpkgopt='path-exclude=/usr/share/locale/*' \
    --customize-hook="$(printf %q "$SELF") _customize \"\$1\"" \
    bookworm "$IMAGE/rootfs.tar.zst" "${sources[@]}" >"$LAB/log/image.log" 2>&1 ||
    die "image build failed; see $LAB/log/image.log"
  printf '%s\n' "architecture: $(uname -m)" "creation_date: $(date +%s)" \
    'properties: {os: debian, release: bookworm, description: Debian 12 for lxd-lab}' \
    >"$IMAGE/metadata.yaml"
  tar -C "$IMAGE" -czf "$IMAGE/metadata.tar.gz" metadata.yaml
  touch "$IMAGE/done"
}
