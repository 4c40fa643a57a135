# Readies an instance for a controller's files. No client knows of the controller yet, so whatever an earlier try
# installed can go.
# Arguments: the installation's folder, then the folders to make in it.
set -eu
home=$1
shift
if [ -e "$home" ]; then
  systemctl stop grigri-agent.service grigri-controller.service 2>/dev/null || :
  rm -rf "$home" /var/lib/juju
fi
mkdir -p "$home"
cd "$home"
mkdir -p "$@"
chmod 700 controller
