# Completion for bash, which needs no other package. Runs after help.awk.

function completer(placeholder,    kind) {
    kind = kind_of(placeholder)
    if (kind == "file" || kind == "directory")
        return "_jitdump_offer -A " kind
    return kind == "other" ? ":" : "_jitdump_offer -W '" kind "'"
}

function spellings(c, o, separator) {
    return (letter[c, o] == "" ? "" : "-" letter[c, o] separator) "--" long[c, o]
}

function print_command(c,    o, options, with_value) {
    print "    " name[c] ")"
    for (o = 1; o <= option_count[c]; o++) {
        options = options (o > 1 ? " " : "") spellings(c, o, " ")
        if (value[c, o] != "")
            with_value = with_value " " spellings(c, o, " ")
    }
    if (kind_of(operands[c]) == "command")
        print "        _jitdump_operand_command '" with_value " ' && return"
    print "        case $previous in"
    for (o = 1; o <= option_count[c]; o++)
        if (value[c, o] != "")
            print "        " spellings(c, o, " | ") ") " completer(value[c, o]) "; return ;;"
    print "        esac"
    if (kind_of(operands[c]) == "file")
        print "        [[ $current == -* ]] || { _jitdump_offer -A file; return; }"
    print "        _jitdump_offer -W '" options "' ;;"
}

END {
    for (c = 1; c <= last_command; c++)
        commands = commands name[c] " "
    print "    help) _jitdump_offer -W '" commands "' ;;"
    print "    '') _jitdump_offer -W '" commands "help --help --version' ;;"
    for (c = 1; c <= last_command; c++)
        print_command(c)
}
