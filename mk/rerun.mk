# rerun
