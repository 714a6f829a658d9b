# Turns a page's SYNOPSIS into C that compiles only if it agrees with the headers. roff's escapes are left in.

# Splits the arguments of a macro line into words[1..n], and returns n.
function split_words(line,    count)
{
    sub(/^[^ ]* */, "", line)
    while (match(line, /^"[^"]*"/) || match(line, /^[^ ]+/)) {
        words[++count] = substr(line, 1, RLENGTH)
        gsub(/"/, "", words[count])
        line = substr(line, RLENGTH + 1)
        sub(/^ */, "", line)
    }
    return count
}

function join_words(first, separator,    i, text)
{
    for (i = first; i <= word_count; i++)
        text = text (i > first ? separator : "") words[i]
    return text
}

# A function must be declared already, and alike. A macro must take this many arguments.
function declare(declarator, parameters,    name)
{
    match(declarator, /(lum|LUM)_[A-Za-z0-9_]*/)
    name = RSTART ? substr(declarator, RSTART, RLENGTH) : declarator
    declared[name] = 1
    print "#ifdef " name
    print "_Static_assert(sizeof EXPANSION(" name "(" parameters ")), \"\");"
    print "#else"
    print "typedef __typeof__(" name ") type_of_" name ";"
    print type " " declarator "(" (parameters == "" ? "void" : parameters) ");"
    print "#endif"
    type = ""
}

BEGIN {
    print "#define QUOTED(...) #__VA_ARGS__"
    print "#define EXPANSION(...) QUOTED(__VA_ARGS__)"
}

{ word_count = split_words($0) }
$1 == ".Sh" { section = $2 }
section == "NAME" && $1 == ".Nm" { named[$2] = 1 }
section != "SYNOPSIS" { next }

$1 == ".In" { print "#include <" $2 ">" }
$1 == ".Vt" { print join_words(1, " ") (words[word_count] ~ /;$/ ? "" : ";") }
$1 == ".Ft" { type = join_words(1, " ") }
$1 == ".Fn" { declare(words[1], join_words(2, ", ")) }
$1 == ".Fo" { opened = words[1]; gathered = "" }
$1 == ".Fa" { gathered = gathered (gathered == "" ? "" : ", ") join_words(1, ", ") }
$1 == ".Fc" { declare(opened, gathered) }
$1 == ".Ed" { literal = 0 }
literal { print }
$1 == ".Bd" { literal = 1 }

END {
    for (name in named)
        if (!(name in declared))
            print "#ifndef " name "\n#error " name " is in NAME but not in SYNOPSIS\n#endif"
}
