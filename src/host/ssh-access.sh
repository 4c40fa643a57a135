# Has sshd show the host key that the client made, and lets the client's key in as root. Runs at every boot, before or
# after sshd starts.
# Given: root, host_key, host_public_key, client_key.
set -eu
umask 077
ssh=$root/etc/ssh
authorized=$root/root/.ssh/authorized_keys

# The key is kept out of ssh_host_*, which cloud-init deletes at the first boot. The first value that sshd reads wins.
mkdir -p "$ssh/sshd_config.d" "${authorized%/*}"
printf '%s\n' "$host_key" >"$ssh/grigri_host_key"
printf '%s\n' "$host_public_key" >"$ssh/grigri_host_key.pub"
printf '%s\n' "HostKey $ssh/grigri_host_key" "PermitRootLogin prohibit-password" >"$ssh/sshd_config.d/00-grigri.conf"
if ! grep -qi '^Include.*sshd_config\.d' "$ssh/sshd_config"; then
  settings=$(cat "$ssh/sshd_config")
  printf '%s\n' "Include $ssh/sshd_config.d/*.conf" "$settings" >"$ssh/sshd_config"
fi
grep -qsF "$client_key" "$authorized" || printf '\nrestrict,pty %s\n' "$client_key" >>"$authorized"

# sshd may be waiting for this very script, so this must not wait for sshd. Debian and Red Hat name it differently.
systemctl try-restart --no-block ssh.service 2>/dev/null || systemctl try-restart --no-block sshd.service
echo "grigri: sshd has the host key of this bootstrap"
