# A public header as a section 3 page, with a link to it for each function. Runs after roff.awk,
# with the name of its pkg-config package in `library`, if there is something to link.

# The name that ends a declaration's start, as in "typedef void (*name)(" or "int name(".
function last_name(start) {
    sub(/[()]+$/, "", start)
    sub(/.*[ *(]/, "", start)
    return start
}

function title_of(code) {
    if (code ~ /^#/)
        return "Macros"
    if (match(code, /^[^{;(]*\((\*[a-z_]+\)\()?/))
        return last_name(substr(code, 1, RLENGTH))
    sub(/ *[{;].*/, "", code)
    return code ~ /^typedef / ? last_name(code) : code
}

# Functions or macros that share a comment share an entry.
function add_declaration(    kind, name) {
    kind = code ~ /^#/ ? "macro" : "type"
    if (sub(/^([A-Z]+_API|static inline) /, "", code))
        kind = "function"
    name = title_of(code)
    if (name ~ /_private_/)
        return
    if (kind == "function") {
        gsub(/\n +/, "\n    ", code)
        functions[++function_count] = name
        prototypes = prototypes "\n" code
    }
    if (comment == "" && kind != "type" && kind == kinds[count]) {
        title[count] = title[count] (kind == "function" ? ", " name : "")
        declaration[count] = declaration[count] "\n" code
        return
    }
    kinds[++count] = kind
    title[count] = name
    declaration[count] = code
    explanation[count] = comment
}

function put_entries(section, want_functions,    i) {
    heading(section)
    for (i = 1; i <= count; i++) {
        if ((kinds[i] == "function") == want_functions) {
            put(".SS " escape(title[i]))
            after_heading = 1
            put_literal(declaration[i])
            put_prose(explanation[i])
        }
    }
}

in_body {
    in_body = $0 != "}"
    next
}

code ~ /^static inline / && $0 == "{" {
    code = code ";"
    add_declaration()
    code = comment = ""
    in_body = 1
    next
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

code != "" || /^(typedef|struct|enum|union|static inline|[A-Z]+_API) / || /^#define [A-Z_0-9]+[ (]/ && !/_API / {
    code = code (code == "" ? "" : "\n") $0
    depth += gsub(/[{]/, "") - gsub(/[}]/, "")
    if (code ~ /^#/ ? !/\\$/ : !depth && /;( *\/\*.*)?$/) {
        add_declaration()
        code = comment = ""
    }
}

END {
    # The first sentence, less its subject, says what the library does.
    purpose = overview
    gsub(/\n/, " ", purpose)
    sub(/\.( .*)?$/, "", purpose)
    sub(/^(lib[a-z]+|[^:]+:) /, "", purpose)
    page_name = FILENAME
    gsub(/.*\/|\.h$/, "", page_name)
    names = page_name
    for (i = 1; i <= function_count; i++) {
        names = names ", " functions[i]
        print ".so man3/" page_name ".3" > (directory "/" functions[i] ".3")
    }
    begin_page(page_name, 3)
    heading("NAME")
    put(escape(names) " \\- " escape(purpose))
    heading("SYNOPSIS")
    put_literal("#include <" page_name ".h>\n" prototypes)
    if (library != "")
        put_prose("Compile and link with the flags from pkg-config --cflags --libs " library ".")
    heading("DESCRIPTION")
    put_prose(overview)
    put_entries("FUNCTIONS", 1)
    put_entries("TYPES AND CONSTANTS", 0)
    heading("SEE ALSO")
    put(".BR jitdump (1)")
}
