# The agent's service: fetches whichever of Node and the agent is missing or damaged, then becomes the agent.
# Given: root, addresses, server_name, route, login, node_sha256, agent_sha256.
set -uf
umask 022
runtime=$root/var/lib/juju/runtime

# holds FILE SHA256. OpenSSL is three times as fast as sha256sum.
holds() {
  [ -f "$1" ] || return 1
  sum=$(openssl dgst -sha256 -r <"$1" 2>/dev/null) || sum=$(sha256sum <"$1")
  [ "${sum%% *}" = "$2" ]
}

# Both take ADDRESS PATH FILE. They trust the controller's authority alone, and read the login from their input,
# where no process list shows it.
with_curl() {
  printf 'user = "%s"\n' "$login" | curl -q --config - --fail --silent --show-error --noproxy '*' \
    --cacert "$authorities" --capath "$runtime" --connect-to "::$1" \
    --connect-timeout 5 --speed-limit 1024 --speed-time 30 --output "$3" "https://$server_name$2"
}

with_python() {
  printf '%s' "$login" | python3 -I -c '
import base64, http.client, shutil, socket, ssl, sys
address, path, file, authority, name = sys.argv[1:]
host, port = address.rsplit(":", 1)
try:
    plain = socket.create_connection((host.strip("[]"), int(port)), 5)
    plain.settimeout(30)
    connection = http.client.HTTPConnection(name)
    connection.sock = ssl.create_default_context(cafile=authority).wrap_socket(plain, server_hostname=name)
    connection.request("GET", path, headers={"Authorization": b"Basic " + base64.b64encode(sys.stdin.buffer.read())})
    response = connection.getresponse()
    if response.status != 200:
        sys.exit("HTTP %d" % response.status)
    with open(file, "wb") as output:
        shutil.copyfileobj(response, output, 1 << 20)
except (OSError, http.client.HTTPException) as error:
    sys.exit(str(error))
' "$1" "$2" "$3" "$authorities" "$server_name"
}

# obtain NAME SHA256. Checking at every start, rather than flushing once, also catches what a power cut tore.
obtain() {
  file=$runtime/$1
  holds "$file" "$2" && return
  download=with_python
  ! command -v curl >/dev/null || download=with_curl
  tries=0
  while :; do
    # After a rotation, the authorities in that file outrank those that the machine was made with.
    authorities=$root/var/lib/juju/controller-ca-1.pem
    [ -e "$authorities" ] || authorities=$runtime/ca.pem
    # A restore leaves the controller's new addresses in that file.
    for address in $(grep -s . "$root/var/lib/juju/controller-addresses-1" || echo "$addresses"); do
      if ! "$download" "$address" "$route$2" "$file.new"; then
        echo "cannot fetch $1 from the controller at $address; trying again" >&2
      elif ! holds "$file.new" "$2"; then
        echo "$1 from the controller at $address does not have the SHA-256 $2; trying again" >&2
      else
        chmod 755 "$file.new" && mv -f "$file.new" "$file" && return
      fi
    done
    # At first the network is only moments away.
    tries=$((tries + 1))
    if [ "$tries" -le 20 ]; then sleep 0.25; else sleep 5; fi
  done
}

obtain agent.mjs "$agent_sha256"
obtain node "$node_sha256"
exec "$runtime/node" "$runtime/agent.mjs" --root "$root/"
