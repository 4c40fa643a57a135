# Relays one port of the host's loopback to a machine, whose network namespace is descriptor 4, until the machine ends.
# A socket stays in the namespace where it was made, so this listens on the host, then runs itself again inside.
# usage: relay.pl listen tcp|udp ADDRESS PORT INIT_PID HOST_PORT_CHOICES...
use strict;
use Errno qw(EAGAIN EINPROGRESS);
use Fcntl qw(F_SETFD F_SETFL O_NONBLOCK);
use Socket qw(:DEFAULT IPPROTO_TCP TCP_NODELAY);

my ($stage, $protocol, $address, $port, $init, @rest) = @ARGV;
my $type = $protocol eq 'tcp' ? SOCK_STREAM : SOCK_DGRAM;
my $most_clients = 1024;
my $chunk = 65536;
my $SYS_pidfd_open = 434;

if ($stage eq 'listen') {
  for my $choice (@rest) {
    socket my $socket, PF_INET, $type, 0 or die "cannot make a socket: $!\n";
    # On UDP this option would let two relays share a port.
    setsockopt $socket, SOL_SOCKET, SO_REUSEADDR, 1 if $type == SOCK_STREAM;
    bind $socket, pack_sockaddr_in($choice, INADDR_LOOPBACK) or next;
    listen $socket, SOMAXCONN or next if $type == SOCK_STREAM;
    fcntl $socket, F_SETFD, 0;
    exec 'nsenter', '--net=/proc/self/fd/4', $^X, $0, 'serve', $protocol, $address, $port, $init, fileno $socket;
    die "cannot run nsenter: $!\n";
  }
  die "cannot listen on 127.0.0.1: $!\n";
}

open my $listener, '+<&=', $rest[0] or die "cannot take over the socket: $!\n";
fcntl $listener, F_SETFL, O_NONBLOCK;
my $machine_ended = syscall $SYS_pidfd_open, $init + 0, 0;
die "cannot watch the machine: $!\n" if $machine_ended < 0;

open my $gate, '+<&=', 3 or die "cannot open the gate: $!\n";
syswrite $gate, (unpack_sockaddr_in getsockname $listener)[0] . "\n";
sysread $gate, my $go, 3 or exit 1;
close $gate;

$SIG{PIPE} = 'IGNORE';
$type == SOCK_STREAM ? relay_streams() : relay_datagrams();

sub dial {
  socket my $socket, PF_INET, $type, 0 or return;
  fcntl $socket, F_SETFL, O_NONBLOCK;
  return $socket if connect $socket, pack_sockaddr_in($port, inet_aton $address) or $! == EINPROGRESS;
  return;
}

# Waits until one of the sockets is ready, and returns the readable and the writable as bit sets.
sub await_ready {
  my ($readers, $writers) = @_;
  my ($readable, $writable) = ('', '');
  vec($readable, $_, 1) = 1 for $machine_ended, map { fileno $_ } @$readers;
  vec($writable, fileno $_, 1) = 1 for @$writers;
  return ('', '') if select($readable, $writable, undef, undef) < 0;
  exit 0 if vec $readable, $machine_ended, 1;
  return ($readable, $writable);
}

# A connection is two flows. A flow reads only when it has nothing left to write, which passes back-pressure on.
sub relay_streams {
  my @connections;
  while (1) {
    my @flows = grep { !$_->{ended} } map {@$_} @connections;
    my @readers = map { $_->{from} } grep { !length $_->{held} } @flows;
    push @readers, $listener if @connections < $most_clients;
    my ($readable, $writable) = await_ready(\@readers, [map { $_->{to} } grep { length $_->{held} } @flows]);

    # Dropping a connection closes its sockets.
    @connections = grep {
      my ($up, $down) = @$_;
      pump($up, $readable, $writable) and pump($down, $readable, $writable) and not($up->{ended} and $down->{ended});
    } @connections;

    next unless vec $readable, fileno $listener, 1 and accept my $client, $listener;
    my $server = dial() or next;
    fcntl $client, F_SETFL, O_NONBLOCK;
    setsockopt $_, IPPROTO_TCP, TCP_NODELAY, 1 for $client, $server;
    push @connections, [{ from => $client, to => $server, held => '' }, { from => $server, to => $client, held => '' }];
  }
}

# Returns false if the connection is broken.
sub pump {
  my ($flow, $readable, $writable) = @_;
  if (length $flow->{held}) {
    return 1 unless vec $writable, fileno $flow->{to}, 1;
  } else {
    return 1 unless vec $readable, fileno $flow->{from}, 1;
    my $read = sysread $flow->{from}, $flow->{held}, $chunk;
    return $! == EAGAIN unless defined $read;
    if ($read == 0) {
      shutdown $flow->{to}, SHUT_WR;
      return $flow->{ended} = 1;
    }
  }
  my $written = syswrite $flow->{to}, $flow->{held};
  return $! == EAGAIN unless defined $written;
  substr $flow->{held}, 0, $written, '';
  return 1;
}

# Each client gets a socket of its own, so that replies find their way back. The longest silent one makes room.
sub relay_datagrams {
  my (%server_of, %last_heard, $turn);
  while (1) {
    my ($readable) = await_ready([$listener, values %server_of], []);
    for my $client (grep { vec $readable, fileno $server_of{$_}, 1 } keys %server_of) {
      my $reply;
      send $listener, $reply, 0, $client if defined recv $server_of{$client}, $reply, $chunk, 0;
    }

    next unless vec $readable, fileno $listener, 1;
    my $client = recv $listener, my $datagram, $chunk, 0 or next;
    if (!$server_of{$client} and keys %server_of >= $most_clients) {
      my ($quietest) = sort { $last_heard{$a} <=> $last_heard{$b} } keys %server_of;
      delete $server_of{$quietest};
      delete $last_heard{$quietest};
    }
    $server_of{$client} = $server_of{$client} || dial() || next;
    $last_heard{$client} = ++$turn;
    send $server_of{$client}, $datagram, 0;
  }
}
