# Takes a free loop device of the host for a file, puts it in the machine's /dev, prints its path, and keeps it open.
# arguments: TITLE FILE HOST_DEVICES READ_ONLY
use strict;
use Errno qw(EBUSY);
use Fcntl qw(:flock);

my ($title, $path, $devices, $read_only) = @ARGV;
my ($LOOP_CONFIGURE, $LOOP_CTL_GET_FREE, $AUTOCLEAR) = (0x4C0A, 0x4C82, 4);
$0 = $title;
# The agent may die before it has read our answer. The next one finds the device all the same.
$SIG{PIPE} = 'IGNORE';

sub show {
  my ($name, $at) = @_;
  # What is there is left from a keeper that was killed, for the device was free.
  hide($at) if -e $at;
  open(my $empty, '>', $at) or die "cannot make $at: $!\n";
  system('mount', '--no-mtab', '-o', 'bind,ro,dev', "$devices/$name", $at) == 0 or die "cannot bind $name\n";
}

sub hide {
  my ($at) = @_;
  system('umount', '--no-mtab', '--lazy', $at) if -b $at || -c $at;
  unlink $at;
}

# Until a device is ours it may become anybody's, so it is opened out of sight.
sub open_host_device {
  my ($name, $mode) = @_;
  my $at = "$devices-$$";
  show($name, $at);
  my $error = open(my $handle, $mode, $at) ? '' : "$!";
  hide($at);
  die "cannot open $name: $error\n" if $error;
  return $handle;
}

open(my $file, $read_only ? '<' : '+<', $path) or die "cannot open $path: $!\n";
# The kernel shares this lock for as long as the device lasts. Two devices on one file would ruin its filesystem.
flock($file, LOCK_EX | LOCK_NB) or die "$path still has a loop device that something holds open\n";

my $control = open_host_device('loop-control', '+<');
my ($name, $device);
for my $try (1 .. 100) {
  $name = 'loop' . (0 + (ioctl($control, $LOOP_CTL_GET_FREE, 0) // die "the host has no free loop device: $!\n"));
  $device = open_host_device($name, '+<');
  # struct loop_config, with only the file and lo_flags set.
  last if ioctl($device, $LOOP_CONFIGURE, my $config = pack('L x56 L x240', fileno $file, $AUTOCLEAR));
  die "cannot attach $name: $!\n" if $! != EBUSY || $try == 100;
}

$SIG{$_} = sub { hide("/dev/$name"); exit } for qw(TERM INT HUP);
show($name, "/dev/$name");
# Some kernels will not mount a device that is open for writing.
open(my $kept, '<', "/dev/$name") or die "cannot open /dev/$name: $!\n";
close $_ for $device, $control, $file;
print "/dev/$name";
open($_, '>', '/dev/null') for \*STDOUT, \*STDERR;
sleep while 1;
