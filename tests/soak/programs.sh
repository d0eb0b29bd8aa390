#!/bin/sh
# Runs real programs natively and under fencepost, and compares. Absent programs are skipped.
#
# usage: programs.sh FENCEPOST [CASE]...
#
# A case passes if its output and status are the native ones and the report has no heap error. Leaks
# do not count: these programs have real ones. FENCEPOST_OPTIONS applies as usual, and with
# --access=all each case also shows what share of the functions that it entered were translated.
set -u

here=$(cd "$(dirname "$0")" && pwd)
fencepost=$1
shift
[ $# -gt 0 ] || set -- "$here"/programs/*.sh

SKIPPED=77
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# run DIRECTORY CASE [WRAPPER]...: leaves the output and the status in DIRECTORY.out.
run() (
	directory=$scratch/$1 script=$2
	shift 2
	rm -rf "$directory" && mkdir "$directory" && cd "$directory" || exit
	timeout 600 "$@" sh -ec ". \"$here/prelude.sh\"; . \"$script\"" >"$directory.out" 2>&1 </dev/null
	status=$?
	echo "status $status" >>"$directory.out"
	exit $status
)

translated_share() {
	jq -r '[.processes[].coverage[]?] | (map(.translated) | add // 0) as $translated
		| ($translated + (map(.native) | add // 0)) as $all | select($all > 0)
		| " (\($translated * 10000 / $all | floor / 100)% of \($all) functions translated)"
	' "$scratch/report.json"
}

# A module that is left out whole adds nothing to that share.
had_room() {
	! jq -e 'any(.processes[].coverage[]?; .cause == "no-room")' "$scratch/report.json" >/dev/null
}

failed=0
for case in "$@"; do
	name=$(basename "$case" .sh)
	script=$here/programs/$name.sh
	run native "$script"
	case $? in
	0)
		# rustc has its own malloc, and gnatlink gives unlink() a name without a terminator.
		run checked "$script" "$fencepost" --log-file="$scratch/log" --leaks=none \
			--json="$scratch/report.json" --skip=rustc --skip='*gnatlink*'
		if diff "$scratch/native.out" "$scratch/checked.out" && had_room; then
			echo "ok      $name$(translated_share): $(tail -n 1 "$scratch/log")"
			continue
		fi
		cat "$scratch/log"
		;;
	"$SKIPPED")
		echo "skipped $name"
		continue
		;;
	*) cat "$scratch/native.out" ;;
	esac
	echo "FAILED  $name"
	failed=1
done
exit $failed
