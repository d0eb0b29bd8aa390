# shellcheck shell=sh
need tclsh
cat >script <<'END'
proc count {} { for {set i 0} {$i < 20000} {incr i} { dict incr d [expr {$i % 97}] }; yield $d }
puts [dict size [coroutine counter count]]
puts [exec echo child]
END
tclsh script
