/* Rust's second scheme of symbols, "v0". Each print_ function reads one rule of its grammar. */
#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "report/demangle.h"
#include "report/punycode.h"

#define MAX_DEPTH 200u
/* References to earlier parts let a short symbol ask for any amount of work. */
#define MAX_STEPS 50000u
#define MAX_LENGTH 65536u

struct reader {
    const char *symbol; /* after "_R" */
    size_t length;
    size_t position;
    struct buffer out;
    bool is_silent;
    bool failed;
    const char *limit; /* that made it fail, or NULL */
    unsigned depth;
    unsigned steps;
    uint64_t lifetimes; /* that are bound here */
};

struct identifier {
    const char *text;
    size_t length;
    bool is_punycode;
};

typedef void rule(struct reader *reader);

static void fail_if_past(struct reader *reader, bool is_past, const char *limit)
{
    if (is_past && !reader->failed)
        reader->limit = limit;
    reader->failed |= is_past;
}

static char next(struct reader *reader)
{
    reader->failed |= reader->position >= reader->length;
    return (char)(reader->failed ? 0 : reader->symbol[reader->position++]);
}

static bool accept(struct reader *reader, char letter)
{
    bool found = !reader->failed && reader->position < reader->length &&
                 reader->symbol[reader->position] == letter;
    reader->position += found;
    return found;
}

static void emit_bytes(struct reader *reader, const char *text, size_t length)
{
    fail_if_past(reader, !reader->is_silent && reader->out.count + length > MAX_LENGTH, "64 KiB");
    if (!reader->is_silent && !reader->failed)
        buffer_bytes(&reader->out, text, length);
}

static void emit(struct reader *reader, const char *text)
{
    emit_bytes(reader, text, strlen(text));
}

static void emit_number(struct reader *reader, uint64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    emit(reader, digits);
}

static uint64_t read_base62(struct reader *reader)
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    if (accept(reader, '_'))
        return 0;
    uint64_t value = 0;
    while (!reader->failed && !accept(reader, '_')) {
        const char *digit = memchr(digits, next(reader), sizeof digits - 1);
        reader->failed |= !digit;
        value = value * 62 + (digit ? (uint64_t)(digit - digits) : 0);
    }
    return value + 1;
}

static uint64_t read_tagged_number(struct reader *reader, char tag)
{
    return accept(reader, tag) ? read_base62(reader) + 1 : 0;
}

static struct identifier read_identifier(struct reader *reader)
{
    struct identifier name = {.text = "", .is_punycode = accept(reader, 'u')};
    char digit = next(reader);
    reader->failed |= !isdigit((unsigned char)digit);
    size_t length = (size_t)(digit - '0');
    while (!reader->failed && length && length <= reader->length &&
           isdigit((unsigned char)reader->symbol[reader->position]))
        length = length * 10 + (size_t)(next(reader) - '0');
    accept(reader, '_');
    reader->failed |= length > reader->length - reader->position;
    if (!reader->failed) {
        name.text = reader->symbol + reader->position;
        name.length = length;
        reader->position += length;
    }
    return name;
}

static void emit_identifier(struct reader *reader, struct identifier name)
{
    fail_if_past(reader,
                 name.is_punycode && !reader->is_silent && name.length > PUNYCODE_MAX_LENGTH,
                 "256 bytes of Punycode");
    if (!name.is_punycode)
        emit_bytes(reader, name.text, name.length);
    else if (!reader->is_silent)
        reader->failed |= !punycode_decode(name.text, name.length, &reader->out);
}

static void emit_lifetime(struct reader *reader, uint64_t index)
{
    reader->failed |= index > reader->lifetimes;
    uint64_t age = reader->lifetimes - index;
    emit(reader, index && age < 26 ? (char[]){'\'', (char)('a' + age), 0} : "'_");
    if (index && age >= 26)
        emit_number(reader, age);
}

/* The grammar is recursive. follow() bounds the depth. */
/* NOLINTBEGIN(misc-no-recursion) */
static rule print_type, print_constant, print_type_path, print_value_path;

static void follow(struct reader *reader, rule *print)
{
    fail_if_past(reader, ++reader->depth > MAX_DEPTH, "200 levels");
    fail_if_past(reader, ++reader->steps > MAX_STEPS, "50000 steps");
    size_t start = reader->position;
    if (accept(reader, 'B')) {
        uint64_t target = read_base62(reader);
        size_t after = reader->position;
        reader->failed |= target >= start;
        if (!reader->failed && !reader->is_silent) {
            reader->position = (size_t)target;
            follow(reader, print);
            reader->position = after;
        }
    } else if (!reader->failed) {
        print(reader);
    }
    reader->depth--;
}

/* Up to the next E. Returns how many there were. */
static size_t print_list(struct reader *reader, rule *print, const char *separator)
{
    size_t count = 0;
    while (!reader->failed && !accept(reader, 'E')) {
        emit(reader, count++ ? separator : "");
        print(reader);
    }
    return count;
}

static void follow_type(struct reader *reader)
{
    follow(reader, print_type);
}

static void follow_constant(struct reader *reader)
{
    follow(reader, print_constant);
}

static void print_argument(struct reader *reader)
{
    if (accept(reader, 'L'))
        emit_lifetime(reader, read_base62(reader));
    else
        follow(reader, accept(reader, 'K') ? print_constant : print_type);
}

static void print_nested_path(struct reader *reader, rule *print_outer)
{
    char space = next(reader);
    follow(reader, print_outer);
    uint64_t number = read_tagged_number(reader, 's');
    struct identifier name = read_identifier(reader);
    if (!isupper((unsigned char)space)) {
        emit(reader, name.length ? "::" : "");
        emit_identifier(reader, name);
        return;
    }
    emit(reader, "::{");
    emit(reader, space == 'C' ? "closure" : space == 'S' ? "shim" : (char[]){space, 0});
    emit(reader, name.length ? ":" : "");
    emit_identifier(reader, name);
    emit(reader, "#");
    emit_number(reader, number);
    emit(reader, "}");
}

static void print_implementation(struct reader *reader, char tag)
{
    if (tag != 'Y') {
        bool was_silent = reader->is_silent;
        read_tagged_number(reader, 's');
        reader->is_silent = true;
        follow(reader, print_type_path);
        reader->is_silent = was_silent;
    }
    emit(reader, "<");
    follow_type(reader);
    if (tag != 'M') {
        emit(reader, " as ");
        follow(reader, print_type_path);
    }
    emit(reader, ">");
}

static void print_path(struct reader *reader, rule *print_outer)
{
    char tag = next(reader);
    if (tag == 'C') {
        read_tagged_number(reader, 's');
        emit_identifier(reader, read_identifier(reader));
    } else if (tag == 'N') {
        print_nested_path(reader, print_outer);
    } else if (tag == 'M' || tag == 'X' || tag == 'Y') {
        print_implementation(reader, tag);
    } else if (tag == 'I') {
        follow(reader, print_outer);
        emit(reader, print_outer == print_value_path ? "::<" : "<");
        print_list(reader, print_argument, ", ");
        emit(reader, ">");
    } else {
        reader->failed = true;
    }
}

static void print_type_path(struct reader *reader)
{
    print_path(reader, print_type_path);
}

static void print_value_path(struct reader *reader)
{
    print_path(reader, print_value_path);
}

/* Returns how many lifetimes it has bound. */
static uint64_t print_binder(struct reader *reader)
{
    uint64_t count = read_tagged_number(reader, 'G');
    fail_if_past(reader, count > MAX_DEPTH, "200 levels");
    for (uint64_t i = 0; i < count && !reader->failed; i++) {
        emit(reader, i ? ", " : "for<");
        reader->lifetimes++;
        emit_lifetime(reader, 1);
    }
    emit(reader, count ? "> " : "");
    return count;
}

static void print_function_type(struct reader *reader)
{
    uint64_t bound = print_binder(reader);
    emit(reader, accept(reader, 'U') ? "unsafe " : "");
    if (accept(reader, 'K')) {
        struct identifier abi =
            accept(reader, 'C') ? (struct identifier){"C", 1, false} : read_identifier(reader);
        emit(reader, "extern \"");
        for (size_t i = 0; i < abi.length; i++)
            emit_bytes(reader, abi.text[i] == '_' ? "-" : &abi.text[i], 1);
        emit(reader, "\" ");
    }
    emit(reader, "fn(");
    print_list(reader, follow_type, ", ");
    emit(reader, ")");
    if (!accept(reader, 'u')) {
        emit(reader, " -> ");
        follow_type(reader);
    }
    reader->lifetimes -= bound;
}

/* Associated types go inside the trait's own angle brackets, if it has any. */
static void print_dynamic_trait(struct reader *reader)
{
    follow(reader, print_type_path);
    while (accept(reader, 'p')) {
        bool has_brackets = !reader->is_silent && reader->out.count &&
                            reader->out.items[reader->out.count - 1] == '>';
        reader->out.count -= has_brackets;
        emit(reader, has_brackets ? ", " : "<");
        emit_identifier(reader, read_identifier(reader));
        emit(reader, " = ");
        print_argument(reader);
        emit(reader, ">");
    }
}

static void print_dynamic_type(struct reader *reader)
{
    emit(reader, "dyn ");
    uint64_t bound = print_binder(reader);
    print_list(reader, print_dynamic_trait, " + ");
    reader->lifetimes -= bound;
    reader->failed |= !accept(reader, 'L');
    uint64_t lifetime = read_base62(reader);
    if (lifetime) {
        emit(reader, " + ");
        emit_lifetime(reader, lifetime);
    }
}

static void print_reference(struct reader *reader, bool is_mutable)
{
    emit(reader, "&");
    uint64_t lifetime = accept(reader, 'L') ? read_base62(reader) : 0;
    if (lifetime) {
        emit_lifetime(reader, lifetime);
        emit(reader, " ");
    }
    emit(reader, is_mutable ? "mut " : "");
    follow_type(reader);
}

static void print_tuple(struct reader *reader, rule *print_member)
{
    emit(reader, "(");
    emit(reader, print_list(reader, print_member, ", ") == 1 ? ",)" : ")");
}

static void print_type(struct reader *reader)
{
    static const char *const basic_types[] = {"i8",   "bool",  "char",  "f64", "str", "f32", NULL,
                                              "u8",   "isize", "usize", NULL,  "i32", "u32", "i128",
                                              "u128", "_",     NULL,    NULL,  "i16", "u16", "()",
                                              "...",  NULL,    "i64",   "u64", "!"};
    char tag = next(reader);
    if (tag >= 'a' && tag <= 'z' && basic_types[tag - 'a']) {
        emit(reader, basic_types[tag - 'a']);
    } else if (tag == 'A' || tag == 'S') {
        emit(reader, "[");
        follow_type(reader);
        if (tag == 'A') {
            emit(reader, "; ");
            follow_constant(reader);
        }
        emit(reader, "]");
    } else if (tag == 'T') {
        print_tuple(reader, follow_type);
    } else if (tag == 'R' || tag == 'Q') {
        print_reference(reader, tag == 'Q');
    } else if (tag == 'P' || tag == 'O') {
        emit(reader, tag == 'P' ? "*const " : "*mut ");
        follow_type(reader);
    } else if (tag == 'F') {
        print_function_type(reader);
    } else if (tag == 'D') {
        print_dynamic_type(reader);
    } else if (!reader->failed) {
        reader->position--;
        print_type_path(reader);
    }
}
/* NOLINTEND(misc-no-recursion) */

/* As a literal in Rust. */
static void emit_character(struct reader *reader, uint64_t code)
{
    static const char *const escapes[] = {
        ['\t'] = "\\t", ['\n'] = "\\n", ['\r'] = "\\r", ['\''] = "\\'", ['\\'] = "\\\\"};
    emit(reader, "'");
    if (code < LENGTH_OF(escapes) && escapes[code]) {
        emit(reader, escapes[code]);
    } else if (code < ' ' || code == 0x7f) {
        char escape[sizeof "\\u{7f}"];
        snprintf(escape, sizeof escape, "\\u{%x}", (unsigned)code);
        emit(reader, escape);
    } else if (!reader->is_silent) {
        reader->failed |= code > UINT32_MAX || !text_append_character(&reader->out, (uint32_t)code);
    }
    emit(reader, "'");
}

/* Those of stable Rust: integers, bool and char. */
static void print_constant(struct reader *reader)
{
    char type = next(reader);
    if (type == 'p') {
        emit(reader, "_");
        return;
    }
    reader->failed |= !strchr("abchijlmnostxy", type);
    emit(reader, accept(reader, 'n') ? "-" : "");
    const char *digits = reader->symbol + reader->position;
    size_t length = strspn(digits, "0123456789abcdef");
    uint64_t value = length ? strtoull(digits, NULL, 16) : 0;
    reader->position += length;
    reader->failed |= !accept(reader, '_');
    if (type == 'b') {
        emit(reader, value ? "true" : "false");
    } else if (type == 'c') {
        emit_character(reader, value);
    } else if (length > 2 * sizeof value) {
        emit(reader, "0x");
        emit_bytes(reader, digits, length);
    } else {
        emit_number(reader, value);
    }
}

char *demangle_rust_v0(const char *symbol, const char **limit)
{
    struct reader reader = {.symbol = symbol + 2, .length = strcspn(symbol + 2, ".$")};
    follow(&reader, print_value_path);
    /* The crate that made this copy of a generic function. */
    reader.is_silent = true;
    if (reader.position < reader.length)
        follow(&reader, print_type_path);
    *limit = reader.limit;
    if (reader.failed || reader.position < reader.length || !reader.out.count) {
        free(reader.out.items);
        return NULL;
    }
    buffer_u8(&reader.out, 0);
    return (char *)reader.out.items;
}
