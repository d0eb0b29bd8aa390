# Groups the words that begin the lines of a text by their letters.
{
	for (i = 1; i <= 4; i++) {
		count = split($i, letters, "")
		asort(letters)
		key = ""
		for (j = 1; j <= count; j++)
			key = key letters[j]
		groups[key] = groups[key] " " NR
	}
}
END {
	count = asorti(groups, keys)
	for (i = 1; i <= count; i++)
		print keys[i], length(groups[keys[i]])
}
