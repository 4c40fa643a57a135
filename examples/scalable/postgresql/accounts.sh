# Each related application has an account under its own name. The password is a secret that only it may read, labelled
# with the relation's id. The database's charm and the broker's each have a copy of this file.

# Sets $password for this hook's relation. A unit whose machine was replaced has one already.
share_password() {
  password=$(secret-get --label "$JUJU_RELATION_ID" password 2>/dev/null) && return
  # By way of a file, because any user can read a command's arguments.
  file=$(mktemp)
  od -An -N16 -tx1 /dev/urandom | tr -d ' \n' >"$file"
  password=$(cat "$file")
  secret=$(secret-add --owner unit --label "$JUJU_RELATION_ID" "username=$JUJU_REMOTE_APP" "password#file=$file")
  rm "$file"
  secret-grant "$secret" --relation "$JUJU_RELATION_ID"
  relation-set secret="$secret"
}

# Sets $username to that of the relation that has ended, and removes its secret.
withdraw_password() {
  username=$(secret-get --label "$JUJU_RELATION_ID" username)
  # The answer's only key is the secret's id.
  secret-remove "$(secret-info-get --label "$JUJU_RELATION_ID" --format json | cut -d '"' -f 2)"
}
