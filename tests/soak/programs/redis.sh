# shellcheck shell=sh
need redis-server redis-cli redis-benchmark
redis-server --port 0 --unixsocket socket --io-threads 2 >/dev/null &
trap 'kill $! 2>/dev/null || :' EXIT
await redis-cli -s socket ping
redis-benchmark -s socket -n 5000 -c 20 -r 1000 -t set,get,lpush,incr,zadd -q >/dev/null
redis-cli -s socket eval 'return redis.call("llen", "mylist")' 0
redis-cli -s socket bgsave
await test -f dump.rdb
redis-cli -s socket shutdown
wait $!
