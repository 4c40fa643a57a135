# Runs on the machine, on the user's terminal, and starts there what the agent offers: see agent/system/debugging.ts.
# arguments: a|q TOKEN UNIT DEBUG_AT IS_TYPED HOOK...
use strict;
use POSIX qw(setpgid tcsetpgrp WNOHANG);
use Socket;

my ($verb, $token, $unit, $at, $is_typed, @hooks) = @ARGV;
my ($agent, $child, $probed);
$| = 1;

sub take_terminal { local $SIG{TTOU} = 'IGNORE'; tcsetpgrp(0, $_[0]) }
sub leave {
  my ($status, $words) = @_;
  if ($child) { kill KILL => -$child; take_terminal(getpgrp) }
  print STDERR "ERROR $words\n" if $words;
  exit $status;
}
$SIG{$_} = sub { leave(0) } for qw(HUP INT TERM PIPE);
# A stopped session would hold its hooks with nobody looking.
$SIG{TSTP} = 'IGNORE';

sub tell_agent { my $kind = shift; print {$agent} pack 'a N/a', $kind, join "\0", @_ }
sub hear_bytes {
  my ($length, $bytes) = (@_, '');
  while (length $bytes < $length) {
    sysread($agent, $bytes, $length - length $bytes, length $bytes)
      or leave(1, "the agent has ended this session, as it does when it restarts");
  }
  $bytes;
}
sub hear_agent {
  my ($kind, $length) = unpack 'a N', hear_bytes(5);
  ($kind, split /\0/, hear_bytes($length), -1);
}

# Whether the agent has spoken. sshd notices a lost client only when it has something to send, hence the NUL.
sub poll {
  my ($seconds, $reads_input) = @_;
  $probed //= time;
  if (time - $probed >= 30) { $probed = time; print "\0" or leave(0) }
  vec(my $ready = '', fileno $agent, 1) = 1;
  vec($ready, 0, 1) = 1 if $reads_input;
  return 0 if select($ready, undef, undef, $seconds) <= 0;
  # What is typed between hooks must not reach the next one's shell.
  if (vec $ready, 0, 1) { my $line; leave(0) if !sysread(STDIN, $line, 4096) || $line =~ /^\s*exit\b/ }
  vec $ready, fileno $agent, 1;
}

sub become_hook {
  my ($name, $folder, $file, %variables) = @_;
  $SIG{$_} = 'DEFAULT' for qw(HUP INT TERM PIPE);
  %ENV = (%variables, TERM => $ENV{TERM} || 'dumb');
  chdir $folder or die "cannot enter $folder: $!\n";
  if (length $at) {
    $ENV{JUJU_DEBUG_AT} = $at;
    print length $file ? "Running $name\n" : "The charm has nothing to run for $name\n";
    exit 0 unless length $file;
    exec {"./$file"} "./$file" or die "cannot run $file: $!\n";
  }
  my $how = length $file ? "Run it with ./$file" : 'The charm has nothing to run for it';
  print "\nCaught $name. $how; then exit, with 0 for success.\n";
  @ENV{qw(PS1 HISTFILE)} = ("$unit:$ENV{JUJU_DISPATCH_PATH} % ", '/dev/null');
  # With no job control, all that it starts stays in the group that the agent has on record.
  # On a terminal, bash ignores +m until it has started.
  $ENV{PROMPT_COMMAND} = 'set +m; unset PROMPT_COMMAND';
  exec qw(bash --noprofile --norc +m -i) or exec qw(sh +m -i) or die "cannot start a shell: $!\n";
}

sub run_hook {
  pipe my $gate, my $release or leave(1, "cannot make a pipe: $!");
  $child = fork // leave(1, "cannot fork: $!");
  if (!$child) { close $release; sysread($gate, my $go, 1) or POSIX::_exit(1); become_hook(@_) }
  setpgid($child, $child);
  tell_agent('p', $child);
  hear_agent();
  take_terminal($child);
  syswrite $release, 'g';
  poll(0.1) and hear_agent() until waitpid $child, WNOHANG;
  my $status = $? & 127 ? 128 + ($? & 127) : $? >> 8;
  undef $child;
  take_terminal(getpgrp);
  tell_agent('x', $status);
  print "$_[0] ended with status $status\n";
}

# A socket's path must be short, so it is reached from its own folder.
my ($path) = chdir(($ENV{GRIGRI_MACHINE_ROOT} // '') . '/var/lib/juju/agents') ? <machine-*/debug.sock> : ();
$path && socket($agent, AF_UNIX, SOCK_STREAM, 0) && connect($agent, pack_sockaddr_un($path))
  or leave(1, "cannot reach this machine's agent; see: grigri why $unit");
select((select($agent), $| = 1)[0]);
tell_agent($verb, 1, $token, $unit, @hooks);
my ($answer, $reason) = hear_agent();
leave(1, $reason) if $answer ne '+';
exit 0 if $verb eq 'q';
while (1) {
  print 'Waiting for ', (@hooks ? join ', ', @hooks : 'any hook or action'), " on $unit. Ctrl-C ends the session.\n";
  1 until poll(5, $is_typed);
  my (undef, @fields) = hear_agent();
  run_hook(@fields);
}
