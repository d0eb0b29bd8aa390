# shellcheck shell=sh
PATH=$PATH:/usr/sbin
need nginx curl
seq 20000 >page.html
cat >nginx.conf <<END
daemon off; user $(id -un) $(id -gn); worker_processes 2; pid pid; events {}
http {
	access_log off; gzip on;
	client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t;
	scgi_temp_path t;
	server {
		listen unix:$PWD/socket; root .;
		location /via/ { proxy_pass http://unix:$PWD/socket:/; }
	}
}
END
nginx -p "$PWD" -c nginx.conf -e log 2>/dev/null &
trap 'kill $! 2>/dev/null || :' EXIT
get() { curl -fsS --noproxy '*' --unix-socket socket --compressed "http://localhost/$1"; }
await get page.html
get 'via/page.html?[1-200]' | cksum
kill -HUP $!
get 'page.html?[1-200]' | cksum
kill -QUIT $!
wait $!
