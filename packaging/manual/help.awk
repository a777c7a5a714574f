# Reads `jitdump --help` followed by each `jitdump COMMAND --help`. Those are printed from the
# option tables, so what the scripts beside this one make of them cannot drift from the program.
#
# Command 0 is jitdump itself. For command c: name, summary, usage, operands, details, example and
# option_count. For its option o: letter[c, o], long[c, o], value[c, o] and help[c, o].

BEGIN {
    c = -1
    HELP_COLUMN = 28
}

function append(text, line) {
    return text == "" ? line : text "\n" line
}

function read_option(line,    o, rest) {
    if (line ~ /^  (-., |    )--/) {
        o = ++option_count[c]
        letter[c, o] = line ~ /^  -/ ? substr(line, 4, 1) : ""
        rest = substr(line, 9)
        if (match(rest, /  +/)) {
            help[c, o] = substr(rest, RSTART + RLENGTH)
            rest = substr(rest, 1, RSTART - 1)
        }
        long[c, o] = rest
        if (sub(/ .*/, "", long[c, o]))
            value[c, o] = substr(rest, length(long[c, o]) + 2)
    } else if (line != "") {
        o = option_count[c]
        help[c, o] = help[c, o] (help[c, o] == "" ? "" : " ") substr(line, HELP_COLUMN + 1)
    }
}

# "file", "directory", "command", "other", or the choices with spaces between them.
function kind_of(placeholder) {
    if (placeholder ~ /^[a-z0-9|-]+$/ && gsub(/\|/, " ", placeholder))
        return placeholder
    if (placeholder ~ /COMMAND/)
        return "command"
    if (placeholder ~ /DIR/)
        return "directory"
    return placeholder ~ /FILE|PATH|DUMP|RECORDING|BASELINE|OLD|NEW/ ? "file" : "other"
}

/^Usage: jitdump / {
    last_command = ++c
    name[c] = c ? $3 : ""
    usage[c] = substr($0, length("Usage: ") + 1)
    operands[c] = $0
    sub(/.*\[OPTION\]\.\.\. ?/, "", operands[c])
    part = "summary"
    next
}

/^(Commands|Options|Examples?):$/ {
    part = $0
    next
}

part == "summary" && $0 != "" {
    summary[c] = tolower(substr($0, 1, 1)) substr($0, 2)
    sub(/\.$/, "", summary[c])
    part = "details"
    next
}

part == "details" { details[c] = append(details[c], $0) }
part == "Options:" { read_option($0) }
part ~ /^Example/ && $0 != "" { example[c] = append(example[c], $0) }
