# Prints an ABI without the parameters and results that point to opaque structs. Give it the file twice.
#
# abidw leaves those out for a function whose source file sees the struct's definition, which any move of code changes.
# interface.sh has the compiler compare the prototypes instead.
function attribute(name)
{
    return match($0, " " name "='[^']*'") ? substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 4) : ""
}

function is_opaque(id)
{
    while (id in target)
        id = target[id]
    return id in opaque
}

NR == FNR {
    if (/<class-decl name='lum_.*is-declaration-only='yes'/)
        opaque[attribute("id")] = 1
    else if (/<(typedef-decl|pointer-type-def|qualified-type-def) /)
        target[attribute("id")] = attribute("type-id")
    else if (/<type-decl name='void'/)
        void = attribute("id")
    next
}

/<parameter / && is_opaque(attribute("type-id")) { next }
/<return / && is_opaque(attribute("type-id")) { sub(/'[^']*'/, "'" void "'") }
{ print }
