# jitdump(1) and a page for each command. Runs after help.awk and roff.awk.

function put_options(c,    o, tag) {
    heading("OPTIONS")
    for (o = 1; o <= option_count[c]; o++) {
        tag = letter[c, o] == "" ? "" : "\\fB\\-" letter[c, o] "\\fR, "
        tag = tag "\\fB" escape("--" long[c, o]) "\\fR"
        put(".TP\n" tag (value[c, o] == "" ? "" : " \\fI" escape(value[c, o]) "\\fR"))
        put(escape(help[c, o]))
    }
}

function put_commands(    c) {
    heading("COMMANDS")
    for (c = 1; c <= last_command; c++)
        put(".TP\n.BR jitdump\\-" name[c] " (1)\n" escape(summary[c]))
}

END {
    for (c = 0; c <= last_command; c++) {
        title = c ? "jitdump-" name[c] : "jitdump"
        begin_page(title, 1, title, summary[c])
        heading("SYNOPSIS")
        put(".B " escape(usage[c]))
        if (details[c] != "") {
            heading("DESCRIPTION")
            put_prose(details[c])
        }
        if (c) {
            put_options(c)
        } else {
            put_commands()
            while ((getline line < common_sections) > 0)
                put(line)
        }
        heading("EXAMPLES")
        put_literal(example[c])
        heading("SEE ALSO")
        put(c ? ".BR jitdump (1)" : ".BR perf (1),\n.BR jithooks (3),\n.BR jitsampler (3),\n.BR jitwriter (3)")
    }
}
