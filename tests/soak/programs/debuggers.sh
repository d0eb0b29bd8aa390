# shellcheck shell=sh
need cc gdb strace
echo 'int main(void) { volatile int n = 42; return n - 42; }' >main.c
cc -g main.c
strace -f -o /dev/null ./a.out || exit 77
gdb -batch -nx -ex 'break main' -ex run -ex next -ex 'print n' -ex continue ./a.out 2>&1 | grep -F '= 42'
