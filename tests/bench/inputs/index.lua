-- Builds an inverted index of the long words of a text, and sorts it.
local index, words = {}, {}
local number = 0
for line in io.lines(arg[1]) do
  number = number + 1
  for word in line:gmatch("%a%a%a%a%a%a%a%a+") do
    if not index[word] then
      index[word] = {}
      words[#words + 1] = word
    end
    table.insert(index[word], { line = number, label = word:upper() .. ":" .. number })
  end
end
table.sort(words)
for _, word in ipairs(words) do
  print(string.format("%s %d %s", word, #index[word], index[word][1].label))
end
