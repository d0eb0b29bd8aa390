# shellcheck shell=sh
need cmake ninja cc
echo 'int main(void) { return 0; }' >main.c
printf '%s\n' 'cmake_minimum_required(VERSION 3.13)' 'project(sample C)' 'enable_testing()' \
	'add_executable(main main.c)' 'add_test(main main)' >CMakeLists.txt
cmake -G Ninja -B build >/dev/null
ninja -C build
ctest --test-dir build | grep 'tests passed'
