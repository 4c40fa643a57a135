# Clears up after a trial machine once standard input ends, which it also does if the trial's caller is killed.
# arguments: FOLDER CGROUP
read -r _
# The trial's processes end by themselves, and until then the kernel will not let the cgroup go.
for _ in $(seq 600); do
  { [ ! -d "$2" ] || rmdir "$2"; } && rm -rf --one-file-system "$1" && exit
  sleep 0.05
done
exit 1
