# shellcheck shell=sh
need python3
cat >script.py <<'END'
import concurrent.futures, ctypes, decimal, hashlib, json, lzma, multiprocessing, resource
import sqlite3, ssl, subprocess, zlib

def work(n):
    text = json.dumps([str(decimal.Decimal(i) / 7) for i in range(n)]).encode()
    rows = sqlite3.connect(":memory:").execute("select length(?)", (text,)).fetchall()
    return rows, hashlib.sha256(zlib.decompress(zlib.compress(text))).hexdigest()

with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(work, [10, 20]))
with concurrent.futures.ThreadPoolExecutor(4) as pool:
    print(list(pool.map(work, range(2000, 2008))))
print(ctypes.CDLL(None).strlen(b"four"), len(lzma.compress(b"a" * 999)))
print(ssl.create_default_context().protocol, subprocess.check_output(["env", "-i", "true"]))
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
try:
    bytearray(2 << 30)
except MemoryError:
    print("refused", resource.getrlimit(resource.RLIMIT_AS))
END
python3 script.py
[ ! -x /usr/bin/python3 ] || PYTHONMALLOC=malloc /usr/bin/python3 script.py
