# What scp runs in place of ssh, as: OPTION... -- HOST COMMAND. This leaves only the options in "$@", and is followed
# by a case for each host.
left=$#
for word; do
  shift
  left=$((left - 1))
  case $left in
    2) ;;
    1) host=$word ;;
    0) command=$word ;;
    *) set -- "$@" "$word" ;;
  esac
done
