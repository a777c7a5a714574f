# Writes manual pages into the directory `directory`, marked with `version` and `date`.

function escape(text,    result, i, character) {
    result = text ~ /^\./ ? "\\&" : ""
    for (i = 1; i <= length(text); i++) {
        character = substr(text, i, 1)
        result = result (character in ESCAPED ? ESCAPED[character] : character)
    }
    return result
}

BEGIN {
    ESCAPED["\\"] = "\\e"
    ESCAPED["-"] = "\\-"
    ESCAPED["'"] = "\\(aq"
    ESCAPED["`"] = "\\(ga"
}

function put(line) {
    print line > page
}

function begin_page(title, section) {
    if (page)
        close(page)
    page = directory "/" title "." section
    put(".TH " toupper(title) " " section " " date " \"jitdump " version "\"")
    put(".nr HY 0\n.nh\n.ad l")
}

function heading(title) {
    put(".SH " title)
    after_heading = 1
}

function paragraph() {
    if (!after_heading)
        put(".PP")
    after_heading = 0
}

function put_literal(text,    lines, count, i) {
    paragraph()
    put(".EX")
    count = split(text, lines, "\n")
    for (i = 1; i <= count; i++)
        put(escape(lines[i]))
    put(".EE")
}

# Indented lines stay as they are, unless they go on with a "Term   its explanation".
function put_prose(text,    lines, count, i, line, state) {
    count = split(text, lines, "\n")
    for (i = 1; i <= count; i++) {
        line = lines[i]
        if (line == "") {
            state = ""
        } else if (line ~ /^ / && state != "term") {
            while (lines[i + 1] ~ /^ /)
                line = line "\n" lines[++i]
            put_literal(line)
            state = ""
        } else if (match(line, /^[^ ]+( [^ ]+)?   */)) {
            put(".TP " RLENGTH "\n.B " escape(trim(substr(line, 1, RLENGTH))))
            put(escape(substr(line, RLENGTH + 1)))
            state = "term"
            after_heading = 0
        } else {
            if (state == "")
                paragraph()
            put(escape(trim(line)))
            state = state ? state : "prose"
        }
    }
}

function trim(text) {
    gsub(/^ +| +$/, "", text)
    return text
}
