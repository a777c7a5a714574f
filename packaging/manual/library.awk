# A public header as a section 3 page, with a link to it for each function. Runs after roff.awk,
# with the name of its pkg-config package in `library`.

function flush_declaration(    function_name) {
    if (code ~ /^[A-Z]+_API /) {
        sub(/^[A-Z]+_API /, "", code)
        gsub(/\n +/, "\n    ", code)
        match(code, /[a-z_0-9]+\(/)
        function_name = substr(code, RSTART, RLENGTH - 1)
        functions[++function_count] = function_name
        prototypes = prototypes (prototypes == "" ? "" : "\n") code
        # Functions that share a comment share an entry.
        if (comment == "" && is_function[count]) {
            title[count] = title[count] ", " function_name "()"
            declaration[count] = declaration[count] "\n" code
            return
        }
        is_function[++count] = 1
        title[count] = function_name "()"
    } else {
        title[++count] = code
        sub(/ *[{;].*/, "", title[count])
        if (match(code, /^#define [A-Z_0-9]+/))
            title[count] = substr(code, 9, RLENGTH - 8)
        else if (match(code, /^typedef [^{]*\(\*?[a-z_]+\)\(/) || match(code, /^typedef [^(]*\(/))
            title[count] = type_name(substr(code, 1, RLENGTH))
    }
    declaration[count] = code
    explanation[count] = comment
}

function type_name(start) {
    sub(/[()]+$/, "", start)
    sub(/.*[ *(]/, "", start)
    return start
}

function put_entries(section, want_functions,    i) {
    heading(section)
    for (i = 1; i <= count; i++) {
        if (is_function[i] + 0 == want_functions) {
            put(".SS " escape(title[i]))
            after_heading = 1
            put_literal(declaration[i])
            put_prose(explanation[i])
        }
    }
}

code == "" && /^\/\*/ { in_comment = 1; comment = "" }

in_comment {
    in_comment = $0 !~ /\*\/$/
    sub(/ *\*\/$/, "")
    sub(/^[\/ ]\* ?/, "")
    comment = comment (comment == "" || $0 == "" && !in_comment ? "" : "\n") $0
    if (!in_comment && overview == "") {
        overview = comment
        comment = ""
    }
    next
}

code != "" || /^(typedef|struct|enum|union|[A-Z]+_API) / || /^#define [A-Z_0-9]+[ (]/ && !/_API / {
    code = code (code == "" ? "" : "\n") $0
    depth += gsub(/[{]/, "") - gsub(/[}]/, "")
    if (code ~ /^#/ ? !/\\$/ : !depth && /;( *\/\*.*)?$/) {
        flush_declaration()
        code = comment = ""
    }
}

END {
    # The first sentence, less its subject, says what the library does.
    purpose = overview
    gsub(/\n/, " ", purpose)
    sub(/\.( .*)?$/, "", purpose)
    sub(/^[a-z_.]+:? /, "", purpose)
    page_name = FILENAME
    gsub(/.*\/|\.h$/, "", page_name)
    names = page_name
    for (i = 1; i <= function_count; i++) {
        names = names ", " functions[i]
        print ".so man3/" page_name ".3" > (directory "/" functions[i] ".3")
    }
    begin_page(page_name, 3, names, purpose)
    heading("SYNOPSIS")
    put_literal("#include <" page_name ".h>\n\n" prototypes)
    put_prose("Compile and link with the flags from pkg-config --cflags --libs " library ".")
    heading("DESCRIPTION")
    put_prose(overview)
    put_entries("FUNCTIONS", 1)
    put_entries("TYPES", 0)
    heading("SEE ALSO")
    put(".BR jitdump (1)")
}
