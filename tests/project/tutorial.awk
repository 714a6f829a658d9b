# Follows one step of a page: up to the "make" comment whose number is `step`. Its displays become files, or edits of
# files, and those for the shell are printed. The page's code has no escapes.
function fail(message) {
    print FILENAME ":" FNR ": " message >"/dev/stderr"
    exit 1
}

function contents(file,    line, text) {
    while ((getline line <file) > 0)
        text = text line "\n"
    close(file)
    return text
}

function write(file, text) {
    printf "%s", text >file
    close(file)
}

function edit(file,    text, at) {
    text = "\n" contents(file)
    if (!(at = index(text, "\n" before)))
        fail(file " lacks the lines that this edit starts from")
    write(file, substr(text, 2, at - 1) after substr(text, at + 1 + length(before)))
}

$1 == ".\\\"" && $2 == "make" { builds++ }
builds != step - 1 { next }
$1 == ".\\\"" && $2 ~ /^(file|edit|shell)$/ { action = $2; file = $3; before = after = ""; next }
!action || $1 == ".Bd" { next }

$1 == ".Ed" {
    if (action == "edit")
        edit(file)
    else if (action == "file")
        write(file, after)
    else
        printf "%s", after
    action = ""
    next
}

action != "edit" { after = after $0 "\n"; next }
/^[ -]/ { before = before substr($0, 2) "\n" }
/^[ +]/ { after = after substr($0, 2) "\n" }
