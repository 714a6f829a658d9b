# Prints each #include that breaks the order of the layers, and then fails.
#
# Its input, from the top of the tree: lib/Makefile.inc, whose LAYERS gives the order; each layer's Makefile.inc, which
# says what public headers are the layer's; and then the sources.

function complain(text)
{
    print FILENAME ":" FNR ": " text
    failed = 1
}

function exists(path,    line, found)
{
    found = (getline line < path) >= 0
    close(path)
    return found
}

function check_user(path, quoted,    folder)
{
    folder = FILENAME
    sub(/[^\/]*$/, "", folder)
    if (path ~ /^lumina(\.h$|\/)/ || path == "config.h" || (quoted && exists(folder path)))
        return
    if (quoted || exists("lib/" path))
        complain("includes " path ", which is not a public header")
}

function check_layer(path,    part, own, used)
{
    split(FILENAME, part, "/")
    own = part[2] == "include" ? owner[FILENAME] : part[2]
    split(path, part, "/")
    used = path == "lumina.h" ? highest : part[1] == "lumina" ? owner["lib/include/" path] : part[1]
    if (own in rank && used in rank && rank[used] > rank[own])
        complain(own " includes " path ", of the later layer " used)
}

FILENAME == "lib/Makefile.inc" {
    if ($1 == "LAYERS")
        for (i = 3; i <= NF; i++)
            rank[$i] = i
    next
}

FILENAME ~ /Makefile\.inc$/ {
    split(FILENAME, folders, "/")
    for (i = 1; i <= NF; i++) {
        if ($i !~ /^lib\/include\/lumina\/.*\.h$/)
            continue
        owner[$i] = folders[2]
        if (folders[2] in rank && (highest == "" || rank[folders[2]] > rank[highest]))
            highest = folders[2]
    }
    next
}

FNR == 1 && FILENAME ~ /^lib\// {
    split(FILENAME, folders, "/")
    if (folders[2] != "include" && !(folders[2] in rank))
        complain(folders[2] " is not among the LAYERS of lib/Makefile.inc")
    if (folders[2] == "include" && folders[3] == "lumina" && !(FILENAME in owner))
        complain("no layer's Makefile.inc lists this header")
}

/^[ \t]*#[ \t]*include[ \t]*["<]/ {
    split($0, pieces, /["<>]/)
    if (pieces[2] ~ /\.\.\//) {
        complain("includes " pieces[2] ", by a path that climbs out of its folder")
        next
    }
    if (FILENAME !~ /^lib\// || FILENAME ~ /^lib\/include\//)
        check_user(pieces[2], $0 ~ /include[ \t]*"/)
    if (FILENAME ~ /^lib\//)
        check_layer(pieces[2])
}

END {
    exit failed
}
