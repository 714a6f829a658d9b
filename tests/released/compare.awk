# Compares the layouts of a release, in the first file, with today's. A struct may grow if it begins with its size, or
# is lum_field, whose size its descriptor has. A new field lies in reserved bytes or past the old end: the padding of a
# released struct can hold anything.
function complain(message) {
    print message
    failed = 1
}

function is_spare(name) {
    return name ~ /^(reserved|unused)$/
}

FNR == NR {
    if ($1 == "struct") {
        size[$2] = $3
        alignment[$2] = $4
    } else if ($1 == "field" && is_spare($3)) {
        for (at = $4; at < $4 + $5; at++)
            spare[$2, at] = 1
    } else {
        promised[$0] = 1
    }
    if ($1 == "field" && (($3 == "size" && $4 == 0) || $2 == "lum_field"))
        may_grow[$2] = 1
    next
}

$0 in promised { delete promised[$0]; next }

$1 == "struct" && $2 in size && ($4 != alignment[$2] || $3 < size[$2] || ($3 > size[$2] && !may_grow[$2])) {
    complain($2 " has changed its size or alignment")
}

$1 == "field" && $2 in size && $4 < size[$2] && !(($2, $4) in spare && ($2, $4 + $5 - 1) in spare) {
    complain($2 "." $3 " lies where the release has something else")
}

END {
    for (line in promised)
        complain("no longer true: " line)
    exit failed
}
