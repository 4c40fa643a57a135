# Starts programs for the agent, one at a time. See launch.ts.
# Each child is forked ahead of need, says its pid, and waits for its request: a 4-byte length, then the folder, the
# two output pipes, the number of arguments, the arguments, and each variable's name and value, all ended by NUL.
# Its parent then says its wait status. Once the agent has gone, the child reads nothing and the parent's write kills it.

$0 = 'grigri-launcher';    # A charm's `killall perl` is not meant for us.
my $has_posix = eval { require POSIX };

sub hear {
  my ($length, $bytes) = (@_, '');
  sysread(STDIN, $bytes, $length - length $bytes, length $bytes) or exit while length $bytes < $length;
  $bytes;
}

sub run_request {
  $has_posix ? POSIX::setsid() : setpgrp;
  syswrite STDOUT, "$$\n";
  my ($folder, $out, $err, $count, @rest) = unpack '(Z*)*', hear(unpack 'N', hear(4));
  my @argv = splice @rest, 0, $count;
  %ENV = @rest;
  open(STDIN, '<', '/dev/null') && open(STDOUT, '+<', $out) && open(STDERR, '+<', $err) or exit 126;
  if (chdir $folder) {
    exec { $argv[0] } @argv;
    exec '/bin/sh', @argv if $! == 8;    # ENOEXEC: a script that names no interpreter.
  }
  my $status = $! == 2 ? 127 : 126;      # As in a shell, for ENOENT and for the rest.
  syswrite STDERR, "cannot run $argv[0]: $!\n";
  exit $status;
}

while (1) {
  my $pid = fork // exit 1;
  run_request() unless $pid;
  waitpid $pid, 0;
  syswrite STDOUT, "$?\n" or exit;
  # A child that was killed may have left its request unread, which the next must not take for its own.
  exit if $? & 127;
}
