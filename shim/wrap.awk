# Reads `nm -P` of the library's objects, and prints WRAPPED(name) for each libc routine that the
# library both defines and calls. Our own names and the allocator's are not libc's to answer.
# GATED(name) stands for one whose wrapper is in gate.c.

# These count as defined, because test programs define mocks of them.
BEGIN {
	split("pthread_key_create pthread_once pthread_setspecific", mocks)
	for (i in mocks)
		defined[mocks[i]] = 1
}
$1 ~ /^__wrap_/ && $2 == "T" { gated[substr($1, length("__wrap_") + 1)] = 1 }
$1 ~ /^fp_libc_/ {
	name = substr($1, length("fp_libc_") + 1)
	called[name] = defined[name] = 1
}
$1 ~ /^(fp_|fencepost_|_Z|_Crt|_U|Zydis|__gcc_)|alloc|memalign|^c?free(_|$)/ { next }
$2 == "U" { called[$1] = 1 }
$2 == "T" || $2 == "W" { defined[$1] = 1 }

END {
	for (name in called)
		if (name in defined)
			print (name in gated ? "GATED(" : "WRAPPED(") name ")" | "sort"
}
