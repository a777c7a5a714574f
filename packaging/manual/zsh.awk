# Completion for zsh. Runs after help.awk.

function described(text,    result, i, character) {
    for (i = 1; i <= length(text); i++) {
        character = substr(text, i, 1)
        result = result (character == "'" ? "'\\''" : (index("[]\\:", character) ? "\\" : "") character)
    }
    return result
}

function action(placeholder,    kind) {
    kind = kind_of(placeholder)
    if (kind == "file" || kind == "directory")
        return kind == "file" ? "_files" : "_files -/"
    return kind == "other" ? " " : "(" kind ")"
}

function print_command(c,    o, rest, takes_value, is_command) {
    is_command = kind_of(operands[c]) == "command"
    printf "%s) _arguments -s -S%s", name[c], is_command ? " -A '-*'" : ""
    for (o = 1; o <= option_count[c]; o++) {
        takes_value = value[c, o] != ""
        rest = "[" described(help[c, o]) "]"
        if (takes_value)
            rest = rest ":" described(value[c, o]) ":" action(value[c, o])
        if (letter[c, o] != "")
            printf " \\\n    '*-%s%s%s'", letter[c, o], takes_value ? "+" : "", rest
        printf " \\\n    '*--%s%s%s'", long[c, o], takes_value ? "=" : "", rest
    }
    if (operands[c] != "")
        printf " \\\n    '%s'", is_command ? "*::command: _normal" : "*:file:_files"
    print " ;;"
}

END {
    for (c = 1; c <= last_command; c++)
        print_command(c)
    printf "help)\n    local -a commands=("
    for (c = 1; c <= last_command; c++)
        printf "\n        '%s:%s'", name[c], described(summary[c])
    print "\n    )\n    _describe command commands ;;"
}
