# shellcheck shell=sh
need sqlite3
sqlite3 data "pragma journal_mode = wal; create virtual table t using fts5(a);
	insert into t select 'word' || (value % 97) from generate_series(1, 20000);
	select count(*) from t where t match 'word7'; vacuum; pragma integrity_check"
