# Every hook tool is a link to this script, which hands its arguments to the agent and does as the agent says.
# It loads no module, not even strict: Socket.pm alone would cost several times as much as the whole call.
sub fail { syswrite STDERR, "ERROR $_[0]\n"; exit 1 }

sub put {
  my ($handle, $bytes) = @_;
  my $done = 0;
  $done += syswrite($handle, $bytes, 1 << 20, $done) // return 0 while $done < length $bytes;
  1;
}

sub tell_agent { put(\*AGENT, pack 'a N/a', @_) or fail "cannot write to the agent: $!" }

sub hear_agent {
  my ($length, $bytes) = (@_, '');
  while (length $bytes < $length) {
    sysread(AGENT, $bytes, $length - length $bytes, length $bytes) or fail 'the agent hung up';
  }
  $bytes;
}

# Stops just past the agent's limit of 16 MiB, so that endless input is refused and not hoarded.
sub send_content {
  my ($handle, $bytes) = (@_, '');
  while (length $bytes <= 1 << 24) {
    my $read = sysread($handle, $bytes, 1 << 16, length $bytes) // return tell_agent('-', $!);
    last unless $read;
  }
  tell_agent('+', $bytes);
}

binmode $_ for STDIN, STDOUT, STDERR;
utf8::is_utf8($_) and utf8::encode($_) for @ARGV;    # PERL_UNICODE may have decoded them.

my $path = $ENV{JUJU_AGENT_SOCKET_ADDRESS} or fail 'JUJU_AGENT_SOCKET_ADDRESS is not set: this tool works only in a hook';
my $too_long = length $path > 100;
if ($too_long) {
  $path =~ s{(.*)/}{};
  opendir(START, '.') && chdir $1 or fail "cannot reach the agent: $!";
}
# AF_UNIX and SOCK_STREAM are both 1. On macOS and the BSDs an address starts with its length.
my $address = $^O eq 'linux' ? pack('S Z108', 1, $path) : pack('C C Z104', 106, 1, $path);
socket(AGENT, 1, 1, 0) && connect(AGENT, $address) or fail "cannot reach the agent: $!";
chdir START or fail "cannot return to the working directory: $!" if $too_long;
binmode AGENT;

tell_agent('c', join "\0", $ENV{JUJU_CONTEXT_ID}, $0 =~ s{.*/}{}r, @ARGV);
while (1) {
  my ($kind, $length) = unpack 'a N', hear_agent(5);
  my $body = hear_agent($length);
  if    ($kind eq 'x') { exit $body }
  elsif ($kind eq 'o') { put(\*STDOUT, $body) or fail "cannot write to standard output: $!" }
  elsif ($kind eq 'e') { put(\*STDERR, $body) }
  elsif ($kind eq 'i') { send_content(\*STDIN) }
  elsif ($kind eq 'r') { open(FILE, '<:raw', $body) ? send_content(\*FILE) : tell_agent('-', $!) }
  else {
    my ($file, $text) = split /\0/, $body, 2;
    tell_agent(open(FILE, '>:raw', $file) && put(\*FILE, $text) && close FILE ? ('+', '') : ('-', $!));
  }
}
