# shellcheck shell=sh
need clang clang-tidy
printf '#include <stdlib.h>\nint main(void) { int *p = malloc(4); free(p); return *p; }\n' >bad.c
clang-tidy --quiet bad.c -- 2>&1 | grep -o 'warning: .*'
clang -O2 -S -o - bad.c | cksum
