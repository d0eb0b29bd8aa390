# shellcheck shell=sh
need git
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_DATE='@0 +0000' GIT_COMMITTER_DATE='@0 +0000'
git init -q -b main one
cd one || exit
git config user.name test
git config user.email test@example.org
for i in 1 2 3 4 5; do
	seq "$i" 3000 >"file$((i % 2))"
	git add .
	git commit -qm "step $i"
done
git gc -q --aggressive
git clone -q --no-local . ../two
git -C ../two log -p --stat | cksum
git blame file1 | cksum
git grep -c 99
git fsck
