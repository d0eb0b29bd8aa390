# Reads `readelf -W --segments --dyn-syms FILE`, and prints assembly that lays out that shared
# library as ld.so would, at the symbol fp_image_NAME. Takes the variables name and file.

BEGIN {
	image = "fp_image_" name
	print ".section .fp_images, \"ax\", @progbits"
	print ".balign 4096"
	print ".globl " image "; .hidden " image "; " image ":"
}

# Type, offset, address, physical address, size in the file, size in memory.
$1 == "LOAD" {
	print ".org " image " + " $3
	print ".incbin \"" file "\", " $2 ", " $5
	print ".org " image " + " $3 " + " $6
}

# Number, value, size, type, binding, visibility, section, name.
$4 == "FUNC" && $7 != "UND" {
	sub(/@.*/, "", $8)
	print ".globl " $8 "; .hidden " $8 "; .type " $8 ", @function"
	print ".set " $8 ", " image " + 0x" $2 "; .size " $8 ", " $3
}

# The last page becomes writable, so nothing else may lie in it.
END {
	print ".balign 4096, 0"
	print ".section .note.GNU-stack, \"\", @progbits"
}
