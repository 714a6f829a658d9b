# Prints each use of a symbol that a later layer defines, and each cycle of calls in a folder that must have none, and
# then fails. The variable `acyclic` lists those folders.
#
# Its input: lib/Makefile.inc, whose LAYERS gives the order; and then a line "SOURCE SYMBOL TYPE" for each global symbol
# of each object, with the type that nm gives.

function complain(text)
{
    print text
    failed = 1
}

function layer_of(source,    part)
{
    split(source, part, "/")
    return part[2]
}

# Each driver is linked on its own, so two may define the same name.
function library_of(source,    part)
{
    split(source, part, "/")
    return part[2] == "drivers" ? part[3] : ""
}

function check_use(user, symbol,    owner)
{
    owner = definer[library_of(user), symbol]
    if (owner == "")
        return
    if (rank[layer_of(owner)] > rank[layer_of(user)]) {
        complain(user ": uses " symbol ", of the later layer " layer_of(owner) " (" owner ")")
    } else if (layer_of(owner) == layer_of(user) && !((user, owner) in reason)) {
        reason[user, owner] = symbol
        callee[user, ++callee_count[user]] = owner
    }
}

function describe_cycle(first, depth,    i, text)
{
    for (i = depth_of[first]; i <= depth; i++)
        text = text path[i] " (" reason[path[i], i < depth ? path[i + 1] : first] ") -> "
    return text first
}

# A depth-first search, in which an edge to a file on the current path closes a cycle.
function visit(source, depth,    i, other)
{
    seen[source] = 1
    path[depth] = source
    depth_of[source] = depth
    for (i = 1; i <= callee_count[source]; i++) {
        other = callee[source, i]
        if (other in depth_of)
            complain("cycle: " describe_cycle(other, depth))
        else if (!(other in seen))
            visit(other, depth + 1)
    }
    delete depth_of[source]
}

FILENAME == "lib/Makefile.inc" {
    if ($1 == "LAYERS")
        for (i = 3; i <= NF; i++)
            rank[$i] = i
    next
}

$3 ~ /^[Uw]$/ {
    users[++use_count] = $1
    symbols[use_count] = $2
}

# A weak definition is C++'s inline code, which belongs to a header.
$3 ~ /^[BCDRT]$/ {
    definer[library_of($1), $2] = $1
}

END {
    if (!use_count)
        complain("there are no objects to check: run make first")
    for (i = 1; i <= use_count; i++)
        check_use(users[i], symbols[i])
    for (i = 1; i <= use_count; i++)
        if (index(" " acyclic " ", " " layer_of(users[i]) " ") && !(users[i] in seen))
            visit(users[i], 1)
    exit failed
}
