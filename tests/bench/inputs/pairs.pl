# Counts which word follows which.
use strict;
use warnings;

my %next;
while (my $line = <>) {
    my @words = map { ucfirst } split ' ', $line;
    $next{ $words[ $_ - 1 ] }{ $words[$_] }++ for 1 .. $#words;
}
print "$_: ", join(',', sort keys %{ $next{$_} }), "\n" for sort keys %next;
