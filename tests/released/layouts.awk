# Reads preprocessed public headers, and writes a program that prints the size of each struct, the place and size of
# each field, and the value of each enumerator.
BEGIN {
    RS = ";"
    print "#include <lumina.h>\n#include <stdio.h>\nint main(void) {"
}

{ gsub(/[ \t\n]+/, " ") }

match($0, /typedef enum lum_[a-z0-9_]* ?\{|(^|\}) ?enum ?\{ ?LUM_/) {
    count = split(substr($0, RSTART), items, /[{,]/)
    for (i = 2; i <= count; i++)
        if (match(items[i], /^ ?LUM_[A-Z0-9_]*/))
            printf "printf(\"value %s %%lld\\n\", (long long)%s);\n", name = substr(items[i], 1, RLENGTH), name
    next
}

match($0, /typedef struct lum_[a-z0-9_]* ?\{/) {
    type = substr($0, RSTART + 15, RLENGTH - 15)
    sub(/ ?\{/, "", type)
    printf "printf(\"struct %s %%zu %%zu\\n\", sizeof(%s), _Alignof(%s));\n", type, type, type
    $0 = substr($0, RSTART + RLENGTH)
}

/^ ?\}/ { type = "" }

type {
    sub(/\)\(.*/, "")
    gsub(/\[[^]]*\]/, "")
    count = split($0, items, ",")
    for (i = 1; i <= count; i++) {
        sub(/.*[ *]/, "", items[i])
        printf "printf(\"field %s %s %%zu %%zu\\n\", offsetof(%s, %s), sizeof ((%s *)0)->%s);\n",
            type, items[i], type, items[i], type, items[i]
    }
}

END { print "}" }
