# shellcheck shell=bash
# The services' configuration files.

database_url() { echo "mysql+pymysql://root@localhost/$1?unix_socket=$RUN/db.sock&charset=utf8"; }

# A section with which one service logs in to call another.
login_section() {
  cat <<EOF
[$1]
auth_type = password
auth_url = $KEYSTONE
username = service
password = $PASSWORD
project_name = service
user_domain_id = default
project_domain_id = default
region_name = $REGION
EOF
}

# write_conf SERVICE: the settings all services share, then standard input.
write_conf() {
  cat >"$ETC/$1.conf" <<EOF
[DEFAULT]
host = lab
my_ip = 127.0.0.1
state_path = $DATA/$1
transport_url = fake:/
[database]
connection = $(database_url "$1")
[oslo_concurrency]
lock_path = $DATA/$1
[oslo_messaging_notifications]
driver = noop
$(login_section keystone_authtoken)
www_authenticate_uri = $KEYSTONE
service_token_roles_required = true
# Asking Keystone at each request would take more time than the requests. A revoked token lasts this long.
token_cache_time = 15
$(cat)
EOF
  mkdir -p "$DATA/$1"
}

write_configuration() {
  local stock=$STATE/stock/usr/share

  write_conf keystone <<EOF
[cache]
enabled = true
backend = dogpile.cache.memory
[identity]
password_hash_rounds = 4
[token]
expiration = $TOKEN_SECONDS
[fernet_tokens]
key_repository = $DATA/keystone/fernet
[fernet_receipts]
key_repository = $DATA/keystone/fernet
[credential]
key_repository = $DATA/keystone/credential
EOF

  write_conf neutron <<EOF
[DEFAULT]
bind_host = $ADDRESS
bind_port = $((PORT + 1))
api_workers = 0
rpc_workers = 1
rpc_state_report_workers = 0
api_paste_config = $ETC/neutron-paste.ini
core_plugin = ml2
service_plugins = router
dhcp_agent_notification = false
network_auto_schedule = false
router_auto_schedule = false
pagination_max_limit = $PAGE
[ml2]
type_drivers = vxlan
tenant_network_types = vxlan
mechanism_drivers = lab
extension_drivers = port_security
[ml2_type_vxlan]
vni_ranges = 1:1000
$(login_section nova)
EOF
  {
    sed 's/ keystonecontext extensions / keystonecontext quirks extensions /' \
      "$stock/neutron-common/api-paste.ini"
    printf '\n[filter:quirks]\npaste.filter_factory = lab_neutron:quirks\nflag = %s\n' \
      "$RUN/ignore-rule-filters"
  } >"$ETC/neutron-paste.ini"

  write_conf glance <<EOF
[DEFAULT]
bind_host = $ADDRESS
bind_port = $((PORT + 2))
workers = 0
api_limit_max = $PAGE
limit_param_default = $PAGE
# Without web-download, which would fetch any URL it is given.
enabled_import_methods = [glance-direct]
[paste_deploy]
flavor = keystone
config_file = $stock/glance-common/glance-api-paste.ini
[glance_store]
stores = file
filesystem_store_datadir = $DATA/glance/images
EOF
  cp "$stock/glance-common/schema-image.json" "$ETC/"

  write_conf placement <<EOF
[placement_database]
connection = $(database_url placement)
EOF

  write_conf nova <<EOF
[DEFAULT]
osapi_compute_listen = $ADDRESS
osapi_compute_listen_port = $((PORT + 4))
compute_driver = fake.FakeDriver
[api]
max_limit = $PAGE
[api_database]
connection = $(database_url nova_api)
[wsgi]
api_paste_config = $stock/nova-common/api-paste.ini
[vnc]
enabled = false
[notifications]
notification_format = unversioned
$(login_section neutron)
$(login_section placement)
$(login_section service_user)
send_service_user_token = true
EOF

  write_conf cinder <<EOF
[DEFAULT]
osapi_volume_listen = $ADDRESS
osapi_volume_listen_port = $((PORT + 5))
osapi_max_limit = $PAGE
api_paste_config = $stock/cinder-common/api-paste.ini
resource_query_filters_file = $STATE/stock/etc/cinder/resource_filters.json
enabled_backends = lab
[lab]
volume_driver = lab_cinder.Driver
$(login_section nova)
$(login_section service_user)
send_service_user_token = true
EOF
}

# The launcher and the stand-ins for hardware.
write_python() {
  cp "$PARTS"/*.py "$ETC/"
  mkdir -p "$ETC/lab-1.dist-info"
  printf 'Metadata-Version: 2.1\nName: lab\nVersion: 1\n' >"$ETC/lab-1.dist-info/METADATA"
  printf '[neutron.ml2.mechanism_drivers]\nlab = lab_neutron:Driver\n' \
    >"$ETC/lab-1.dist-info/entry_points.txt"
}
