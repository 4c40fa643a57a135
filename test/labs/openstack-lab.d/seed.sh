# shellcheck shell=bash
# What a new lab holds: accounts, endpoints, images, flavors, zones and networks.

http() { curl -q -sS --noproxy '*' --max-time 120 "$@"; }

# login USER: set TOKEN, scoped to the project of the same name.
login() {
  TOKEN=$(http -f -o /dev/null -w '%header{x-subject-token}' "$KEYSTONE/auth/tokens" \
    --json @- <<EOF
{"auth": {"identity": {"methods": ["password"], "password": {"user":
  {"name": "$1", "domain": {"id": "default"}, "password": "$PASSWORD"}}},
  "scope": {"project": {"name": "$1", "domain": {"id": "default"}}}}}
EOF
  )
}

# api METHOD URL [BODY]: print the reply; the body may use jq's relaxed syntax.
api() {
  local reply body=()
  [[ ${3-} ]] && body=(--json "$(jq -cn "$3")")
  reply=$(http --fail-with-body -X "$1" -H "X-Auth-Token: $TOKEN" \
    -H 'X-OpenStack-Nova-API-Version: 2.61' "${body[@]}" "$2") || die "$1 $2: $reply"
  echo "$reply"
}
send() { api "$@" >/dev/null; }
create() { api POST "$@" | jq -er '.id // .[].id'; }               # prints the new id
lookup() { api GET "$1" | jq -er 'first(.[] | arrays | .[0].id)'; } # prints the first id
holds() { (api GET "$1") | jq -e "$2"; }

# add_account NAME ROLE...: a project and a user, both called NAME.
add_account() {
  local name=$1 project user role
  shift
  project=$(create "$KEYSTONE/projects" "{project: {name: \"$name\", domain_id: \"default\"}}")
  user=$(create "$KEYSTONE/users" \
    "{user: {name: \"$name\", domain_id: \"default\", password: \"$PASSWORD\"}}")
  for role; do
    send PUT "$KEYSTONE/projects/$project/users/$user/roles/$(lookup "$KEYSTONE/roles?name=$role")"
  done
}

add_endpoints() {
  local service interface
  service=$(create "$KEYSTONE/services" "{service: {name: \"$1\", type: \"$2\"}}")
  for interface in public internal admin; do
    send POST "$KEYSTONE/endpoints" "{endpoint: {service_id: \"$service\",
      region_id: \"$REGION\", interface: \"$interface\", url: \"$3\"}}"
  done
}

seed_identity() {
  login admin
  send POST "$KEYSTONE/roles" '{role: {name: "service"}}'
  add_account service admin service
  add_endpoints neutron network "$NEUTRON"
  add_endpoints glance image "$GLANCE"
  add_endpoints placement placement "$PLACEMENT"
  add_endpoints nova compute "$NOVA"
  add_endpoints cinderv3 volumev3 "$CINDER/%(project_id)s"
}

add_flavor() {
  create "$NOVA/flavors" "{flavor: {name: \"$1\", vcpus: $2, ram: $3, disk: $4}}"
}

add_image() {
  local image
  image=$(create "$GLANCE/v2/images" "{name: \"$1-$2\", os_distro: \"$1\", os_version: \"$2\",
    architecture: \"x86_64\", visibility: \"public\", disk_format: \"raw\", container_format: \"bare\"}")
  head -c 1024 /dev/zero | http -f -X PUT --data-binary @- -H "X-Auth-Token: $TOKEN" \
    -H 'Content-Type: application/octet-stream' "$GLANCE/v2/images/$image/file"
}

seed_cloud() {
  local n id
  login admin
  id=$(create "$NEUTRON/v2.0/networks" '{network: {name: "public", "router:external": true}}')
  send POST "$NEUTRON/v2.0/subnets" "{subnet: {name: \"public-v4\", network_id: \"$id\",
    ip_version: 4, cidr: \"$PUBLIC_CIDR\", enable_dhcp: false}}"

  add_image debian 12
  add_image ubuntu 22.04
  add_image ubuntu 24.04

  add_flavor m1.small 1 2048 20 >/dev/null
  add_flavor m1.medium 2 4096 40 >/dev/null
  add_flavor m1.large 4 8192 80 >/dev/null
  # Within quota, but no host has this trait: the way to get "No valid host".
  id=$(add_flavor x1.unplaceable 8 16384 160)
  send POST "$NOVA/flavors/$id/os-extra_specs" \
    '{extra_specs: {"trait:HW_CPU_X86_AVX512F": "required"}}'

  await nova placement_has_hosts
  manage nova cell_v2 discover_hosts
  for n in 1 2; do
    id=$(create "$NOVA/os-aggregates" "{aggregate: {name: \"az$n\", availability_zone: \"az$n\"}}")
    send POST "$NOVA/os-aggregates/$id/action" "{add_host: {host: \"host$n\"}}"
  done
}

placement_has_hosts() {
  http -f -H "X-Auth-Token: $TOKEN" -H 'OpenStack-API-Version: placement 1.29' \
    "$PLACEMENT/allocation_candidates?resources=VCPU:1" | jq -e '.provider_summaries | length == 2'
}

# add_project NAME: an ordinary tenant with stock quotas and a dual-stack network.
add_project() {
  local network router subnet spec n
  # No two projects share a range, so that one router can serve all their servers.
  n=$(flock "$DATA/projects" sh -c 'echo "$1" >>"$0" && wc -l <"$0"' "$DATA/projects" "$1")
  login admin
  add_account "$1" member
  login "$1"
  network=$(create "$NEUTRON/v2.0/networks" '{network: {name: "private"}}')
  router=$(create "$NEUTRON/v2.0/routers" "{router: {name: \"router\", external_gateway_info:
    {network_id: \"$(lookup "$NEUTRON/v2.0/networks?name=public")\"}}}")
  for spec in "name: \"private-v4\", ip_version: 4, cidr: \"10.$((10 + n / 256)).$((n % 256)).0/24\"" \
    "name: \"private-v6\", ip_version: 6, cidr: \"fd00:10:$n::/64\",
     ipv6_ra_mode: \"slaac\", ipv6_address_mode: \"slaac\""; do
    subnet=$(create "$NEUTRON/v2.0/subnets" "{subnet: {network_id: \"$network\", $spec}}")
    send PUT "$NEUTRON/v2.0/routers/$router/add_router_interface" "{subnet_id: \"$subnet\"}"
  done
}
