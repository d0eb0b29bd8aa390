"""The programs that `make bench` times, and the inputs that they read."""
import json
import random
import shutil
import string
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent

# Each command runs in the directory that generate() fills. One that starts with ./ is built by
# local.mk, as is its twin that ends in -asan.
BUILT_HERE: dict[str, str] = {
    name: f"./{name} {size}"
    for name, size in {
        "nlohmann": 30_000,
        "rapidjson": 15,
        "containers": 500_000,
        "concordance": 480_000,
        "hashing": 1_000_000,
        "deflate": 900_000,
        "image": 4_000,
        "eigen": 40,
        "duktape": 55_000,
        "pipeline": 2_500,
        "nlohmann-O0": 9_000,
        "image-O0": 1_400,
        "duktape-O0": 15_000,
        "gtest-O0": 100,
    }.items()
}
# The short ones finish in under 0.1 s.
DISTRIBUTION: dict[str, str] = {
    "sqlite3": "sqlite3 -batch -init /dev/null :memory: '.read orders.sql'",
    "jq": "jq -c 'group_by(.tags[0]) | map({n: length, names: map(.name | ascii_upcase)})'"
    " records.json",
    "lua": "lua5.4 index.lua text.txt",
    "python3": "/usr/bin/python3 records.py records.json",
    "perl": "perl pairs.pl text.txt",
    "gawk": "gawk -f anagrams.awk text.txt",
    "cmake": "cmake -P paths.cmake",
    "gcc": "/usr/bin/gcc -O2 -S -o - functions.c",
    "clang++": "/usr/bin/clang++ -std=c++17 -fsyntax-only headers.cc",
    "clang-format": "clang-format --style=LLVM module.c",
    "xmllint": "xmllint --format records.xml",
    "xz": "xz -T2 -3 --block-size=1MiB -c text.txt",
    "short-python3": "/usr/bin/python3 -c 'import argparse, json; print(json.dumps([1]))'",
    "short-gcc": "/usr/bin/gcc -O2 -S -o - short.c",
    "short-clang-format": "clang-format --style=LLVM short.c",
}
PROCESSES: dict[str, str] = {
    "llvm": "./llvm blocks 1",
    "fork": "./paths forks 1000",
    "libtool": "make -s -C libtool check",
    "libtool-build": "sh -c 'touch libtool/test*.c && make -s -C libtool check'",
}
ENVIRONMENT: dict[str, str] = {
    "LC_ALL": "C",
    "MAKEFLAGS": "",
    "PYTHONHASHSEED": "0",
    "PYTHONMALLOC": "malloc",
}
CXX_HEADERS = "algorithm fstream iostream map sstream string unordered_map vector".split()


def c_functions(count: int, rng: random.Random) -> str:
    """Source for the compilers and the formatter."""
    return "#include <stdlib.h>\n#include <string.h>\n" + "".join(
        f"struct s{i} {{ struct s{i} *next; long key; char name[{rng.randint(8, 64)}]; }};\n"
        f"long f{i}(struct s{i} *s, const char *name, int n) {{ long sum = {i};\n"
        f"for (; s; s = s->next) {{ if (!strcmp(s->name, name)) return s->key;\n"
        f"for (int j = 0; j < n; j++) switch ((s->key + j) % {rng.randint(3, 9)}) {{\n"
        f"case 0: sum += s->name[j] * {rng.randint(2, 99)}; break;\n"
        f"case 1: sum ^= strtol(name + j, NULL, 10); break; default: sum -= j; }} }}\n"
        f"return sum; }}\n"
        for i in range(count)
    )


def generate(directory: Path) -> None:
    """Writes the same inputs every time. Word frequencies follow Zipf's law."""
    rng = random.Random(1)
    vocabulary = [
        "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 12))) for _ in range(30_000)
    ]
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]
    words = rng.choices(vocabulary, weights, k=480_000)
    lines = [words[start : start + 12] for start in range(0, len(words), 12)]
    records = [
        {"id": i, "name": " ".join(line[:2]), "tags": line[2:6], "note": {"text": line[6]}}
        for i, line in enumerate(lines[:20_000])
    ]
    elements = (
        f"<record id='{i}' name='{line[0]}'>{''.join(f'<tag>{w}</tag>' for w in line)}</record>"
        for i, line in enumerate(lines)
    )
    generated = {
        "text.txt": "".join(" ".join(line) + "\n" for line in lines),
        "records.json": json.dumps(records),
        "records.xml": f"<records>{''.join(elements)}</records>",
        "functions.c": c_functions(80, rng),
        "module.c": c_functions(800, rng),
        "headers.cc": "".join(f"#include <{name}>\n" for name in CXX_HEADERS),
        "short.c": c_functions(3, rng),
    }
    for name, text in generated.items():
        (directory / name).write_text(text, encoding="utf-8")
    for source in (HERE / "inputs").iterdir():
        shutil.copyfile(source, directory / source.name)


def build_libtool_project(directory: Path) -> None:
    """A library and ten small tests, built beforehand."""
    if (directory / "test-suite.log").exists():
        return
    tests = [f"test{i}" for i in range(10)]
    files = {
        "configure.ac": "AC_INIT([sample], [1])\nAM_INIT_AUTOMAKE([foreign])\nLT_INIT\n"
        "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
        "Makefile.am": "lib_LTLIBRARIES = libname.la\nLDADD = libname.la\n"
        f"check_PROGRAMS = {' '.join(tests)}\nTESTS = $(check_PROGRAMS)\n",
        "libname.c": '#include <string.h>\nchar *name(void) { return strdup("name"); }\n',
    }
    source = "#include <stdlib.h>\nchar *name(void);\nint main(void) { free(name()); }\n"
    files |= {f"{test}.c": source for test in tests}
    directory.mkdir(exist_ok=True)
    for name, text in files.items():
        (directory / name).write_text(text, encoding="utf-8")
    build = "autoreconf -i && ./configure && make check"
    subprocess.run(build, shell=True, cwd=directory, check=True, capture_output=True)
