# shellcheck shell=sh
need perl
cat >script <<'END'
use threads; use POSIX; use Storable 'dclone'; use List::Util 'sum';
my @workers = map { threads->create(sub { my %h = map { $_ => "x$_" } 1 .. 5000;
	sum map { length } values %{ dclone \%h } }) } 1 .. 3;
print $_->join, "\n" for @workers;
fork or POSIX::_exit(3);
wait;
print $? >> 8, `echo child`;
END
perl script
