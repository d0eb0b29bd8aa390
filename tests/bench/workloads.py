"""The programs that `make bench` times, and the inputs that they read."""
import json
import random
import shutil
import string
from pathlib import Path

HERE = Path(__file__).resolve().parent

# Each runs in the directory that generate() fills. The short ones finish in under 0.1 s.
PROGRAMS: dict[str, str] = {
    "sqlite3": "sqlite3 -batch -init /dev/null :memory: '.read orders.sql'",
    "jq": "jq -c 'group_by(.tags[0]) | map({n: length, names: map(.name | ascii_upcase)})'"
    " records.json",
    "lua": "lua5.4 index.lua text.txt",
    "python3": "/usr/bin/python3 records.py records.json",
    "perl": "perl pairs.pl text.txt",
    "gawk": "gawk -f anagrams.awk text.txt",
    "cmake": "cmake -P paths.cmake",
    "gcc": "gcc -O2 -S -o - functions.c",
    "clang++": "clang++ -std=c++17 -fsyntax-only concordance.cc",
    "clang-format": "clang-format --style=LLVM module.c",
    "xmllint": "xmllint --format records.xml",
    "xz": "xz -T2 -3 --block-size=1MiB -c text.txt",
    "pipeline": "./pipeline",
    "concordance": "./concordance text.txt",
    "short-python3": "/usr/bin/python3 -c 'import argparse, json; print(json.dumps([1]))'",
    "short-gcc": "gcc -O2 -S -o - pipeline.c -D_GNU_SOURCE",
    "short-clang-format": "clang-format --style=LLVM pipeline.c",
    "short-concordance": "./concordance short.txt",
}
REBUILT_WITH_ASAN: dict[str, str] = {"concordance": "./concordance-asan text.txt"}
ENVIRONMENT: dict[str, str] = {"PYTHONMALLOC": "malloc", "PYTHONHASHSEED": "0", "LC_ALL": "C"}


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
        "short.txt": "".join(" ".join(line) + "\n" for line in lines[:200]),
        "records.json": json.dumps(records),
        "records.xml": f"<records>{''.join(elements)}</records>",
        "functions.c": c_functions(80, rng),
        "module.c": c_functions(800, rng),
    }
    for name, text in generated.items():
        (directory / name).write_text(text, encoding="utf-8")
    for source in [*(HERE / "inputs").iterdir(), HERE / "pipeline.c", HERE / "concordance.cc"]:
        shutil.copyfile(source, directory / source.name)
