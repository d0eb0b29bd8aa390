# shellcheck shell=sh
need bash awk sed sort tar gzip
cat >script <<'END'
declare -A seen
for i in {1..2000}; do seen[k$((i % 97))]+=$i; done
coproc cat
echo through >&"${COPROC[1]}"
read -r line <&"${COPROC[0]}"
trap 'echo trapped' USR1
kill -USR1 $$
diff <(echo "${#seen[@]} $line") <(echo "97 through")
(ulimit -v 200000; ulimit -v; sh -c 'ulimit -v')
END
bash script
seq 50000 | awk '{ print $1 * 7919 % 1000 }' | sed 's/1/é/' | sort -u --parallel=2 >sorted
tar czf packed.tgz sorted
tar xzOf packed.tgz | cksum
