# shellcheck shell=sh
# CPython's own tests, from Debian's libpython3.N-testsuite. CPYTHON_MODULES chooses others.
/usr/bin/python3 -c 'import test.test_array' 2>/dev/null || exit 77
modules='array binascii bz2 cmath codecs collections csv ctypes dict exceptions float gc generators
	hashlib json list long marshal math mmap pyexpat re select set struct thread unicode
	xml_etree_c zlib'
for module in ${CPYTHON_MODULES:-$modules}; do
	PYTHONMALLOC=malloc /usr/bin/python3 -m test --randseed=1 "test_$module" >log 2>&1 ||
		{ cat log && exit 1; }
	echo "$module passes"
done
