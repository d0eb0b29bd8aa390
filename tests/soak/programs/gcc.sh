# shellcheck shell=sh
need make gcc g++
cat >main.cc <<'END'
#include <iostream>
#include <map>
extern "C" int twice(int);
int main() { std::map<int, int> m{ { 1, twice(2) } }; std::cout << m.at(1) << '\n'; }
END
echo 'int twice(int n) { return 2 * n; }' >twice.c
echo 'main: main.o twice.o; g++ -flto -o $@ $^' >Makefile
MAKEFLAGS='' make -s -j2 CFLAGS='-O2 -flto' CXXFLAGS='-O2 -g'
./main
