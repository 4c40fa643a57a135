# The init of a machine that is only a folder: restarts the agent whenever it exits.
# usage: supervisor.pl PRCTL_SYSCALL_OR_0 COMMAND...
use strict;

my ($prctl, @agent) = @ARGV;
my $PR_SET_CHILD_SUBREAPER = 36;
my $longest_log = 1 << 20;

# Adopting orphans keeps every daemon below us, even one that has cleared its environment.
syscall($prctl + 0, $PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) if $prctl;
chdir $ENV{GRIGRI_MACHINE_ROOT} or die "cannot enter $ENV{GRIGRI_MACHINE_ROOT}: $!\n";

my $halting;
$SIG{TERM} = sub { $halting = 1 };

open my $gate, '+<&=', 3 or die "cannot open the gate: $!\n";
syswrite $gate, "hello\n";
sysread $gate, my $go, 3 or exit 1;
close $gate;

until ($halting) {
  truncate STDOUT, 0 if -s STDOUT > $longest_log;
  my $pid = fork;
  if (defined $pid and $pid == 0) {
    exec { $agent[0] } @agent or die "cannot run $agent[0]: $!\n";
  }
  while (defined $pid) {
    my $ended = wait;
    last if $ended == $pid or $ended == -1;
  }
  select undef, undef, undef, 0.1 unless $halting;
}
1 while wait != -1;
