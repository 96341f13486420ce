# A script: writes OUTPUT, a C file that defines `const char NAME[]` as the bytes of INPUT and a NUL.

file(READ ${INPUT} bytes HEX)
string(REPEAT "." 32 line)
string(REGEX REPLACE "(${line})" "\\1\n" bytes "${bytes}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "'\\\\x\\1'," bytes "${bytes}")
cmake_path(GET INPUT FILENAME source)
file(WRITE ${OUTPUT} "/* Generated from ${source}. */\nconst char ${NAME}[] = {\n${bytes}0};\n")
