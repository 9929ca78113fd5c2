# Splits text at white space.
text: builtins.filter (word: builtins.isString word && word != "") (builtins.split "[ \n]+" text)
