/* One pass, from tokens straight to code. To inline a call, it reads the callee's tokens again. */
#include "compiler.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emit.h"

/* The state while one function body is read. An inlined body gets a copy. */
struct compiler {
    const struct program *program;
    const struct token *next;
    struct assembly *out;
    const char *slot_names[FRAME_SLOTS]; /* "" for a temporary */
    uint32_t first_slot;                 /* those before it are the caller's */
    uint32_t slot_count;
};

static const struct infix {
    const char *mark;
    enum operation operation;
    int precedence;
} infixes[] = {{"^", XOR, 1}, {"+", ADD, 2}, {"-", SUBTRACT, 2}, {"*", MULTIPLY, 3}};

static _Noreturn void reject(const struct compiler *compiler, const struct token *token,
                             const char *complaint)
{
    die("%s:%u: at '%s': %s", compiler->program->source.path, token->line,
        *token->text ? token->text : "the end", complaint);
}

static bool take(struct compiler *compiler, const char *text)
{
    bool found = strcmp(compiler->next->text, text) == 0;
    compiler->next += found;
    return found;
}

static void expect(struct compiler *compiler, const char *text)
{
    char complaint[MAX_TOKEN_SIZE];
    snprintf(complaint, sizeof complaint, "expected '%s'", text);
    if (!take(compiler, text))
        reject(compiler, compiler->next, complaint);
}

static const struct token *expect_name(struct compiler *compiler)
{
    if (!isalpha((unsigned char)*compiler->next->text))
        reject(compiler, compiler->next, "expected a name");
    return compiler->next++;
}

static const struct infix *take_infix(struct compiler *compiler, int least_precedence)
{
    for (size_t i = 0; i < sizeof infixes / sizeof infixes[0]; i++)
        if (infixes[i].precedence >= least_precedence && take(compiler, infixes[i].mark))
            return &infixes[i];
    return NULL;
}

static void note_line_of(const struct compiler *compiler, const struct token *token)
{
    note_line(compiler->out, compiler->program->source.path, token->line);
}

/* Returns slot_count if there is no such variable. */
static uint32_t find_slot(const struct compiler *compiler, const char *name)
{
    uint32_t slot = compiler->first_slot;
    while (slot < compiler->slot_count && strcmp(compiler->slot_names[slot], name) != 0)
        slot++;
    return slot;
}

static uint32_t store_in_new_slot(struct compiler *compiler, const char *name)
{
    if (compiler->slot_count == FRAME_SLOTS)
        reject(compiler, compiler->next, "too many values are in use at once");
    compiler->slot_names[compiler->slot_count] = name;
    emit_store(compiler->out, compiler->slot_count);
    return compiler->slot_count++;
}

const struct function *find_function(const struct program *program, const char *name)
{
    for (size_t i = 0; i < program->function_count; i++)
        if (strcmp(program->functions[i].name->text, name) == 0)
            return &program->functions[i];
    return NULL;
}

/* NOLINTBEGIN(misc-no-recursion): the grammar nests, no deeper than MAX_TOKENS. */

static void compile_expression(struct compiler *compiler, int least_precedence);
static void compile_body(struct compiler *compiler);

static void compile_call(struct compiler *compiler, const struct token *name)
{
    const struct function *callee = find_function(compiler->program, name->text);
    if (!callee)
        reject(compiler, name, "no such function is defined above");
    compile_expression(compiler, 0);
    expect(compiler, ")");
    if (!callee->is_inline) {
        emit_call(compiler->out, &callee->code);
        return;
    }
    struct compiler inner = *compiler;
    inner.next = callee->name + 1;
    inner.first_slot = compiler->slot_count;
    begin_inlined_call(compiler->out, callee->label, compiler->program->source.path, name->line);
    note_line_of(compiler, callee->name);
    compile_body(&inner);
    end_inlined_call(compiler->out);
    note_line_of(compiler, name);
}

static void compile_number(struct compiler *compiler)
{
    const struct token *token = compiler->next++;
    char *rest;
    errno = 0;
    uint64_t value = strtoull(token->text, &rest, 10);
    if (*rest || errno)
        reject(compiler, token, "expected a number of at most 64 bits");
    emit_constant(compiler->out, value);
}

static void compile_operand(struct compiler *compiler)
{
    if (isdigit((unsigned char)*compiler->next->text)) {
        compile_number(compiler);
    } else if (take(compiler, "(")) {
        compile_expression(compiler, 0);
        expect(compiler, ")");
    } else {
        const struct token *name = expect_name(compiler);
        uint32_t slot = find_slot(compiler, name->text);
        if (take(compiler, "("))
            compile_call(compiler, name);
        else if (slot < compiler->slot_count)
            emit_load(compiler->out, slot);
        else
            reject(compiler, name, "no such variable is set above");
    }
}

static void compile_expression(struct compiler *compiler, int least_precedence)
{
    compile_operand(compiler);
    for (const struct infix *infix; (infix = take_infix(compiler, least_precedence));) {
        uint32_t left = store_in_new_slot(compiler, "");
        compile_expression(compiler, infix->precedence + 1);
        emit_operation(compiler->out, infix->operation, left);
        compiler->slot_count = left;
    }
}

static void compile_statement(struct compiler *compiler)
{
    const struct token *first = expect_name(compiler);
    note_line_of(compiler, first);
    if (strcmp(first->text, "repeat") == 0) {
        compile_expression(compiler, 0);
        uint32_t counter = store_in_new_slot(compiler, "");
        struct loop loop = emit_loop_start(compiler->out, counter);
        expect(compiler, "{");
        while (!take(compiler, "}"))
            compile_statement(compiler);
        note_line_of(compiler, first);
        emit_loop_end(compiler->out, loop);
        compiler->slot_count = counter; /* variables made in the loop end with it */
        return;
    }
    expect(compiler, "=");
    compile_expression(compiler, 0);
    uint32_t slot = find_slot(compiler, first->text);
    if (slot < compiler->slot_count)
        emit_store(compiler->out, slot);
    else
        store_in_new_slot(compiler, first->text);
}

/* "(n) { ... return value }": from the argument in the accumulator to the result there. */
static void compile_body(struct compiler *compiler)
{
    expect(compiler, "(");
    store_in_new_slot(compiler, expect_name(compiler)->text);
    expect(compiler, ")");
    expect(compiler, "{");
    while (!take(compiler, "return")) {
        if (*compiler->next->text == '}')
            reject(compiler, compiler->next, "a function must end with 'return'");
        compile_statement(compiler);
    }
    note_line_of(compiler, compiler->next - 1);
    compile_expression(compiler, 0);
    expect(compiler, "}");
}

/* NOLINTEND(misc-no-recursion) */

static struct function *compile_function(struct program *program, struct assembly *out)
{
    struct compiler compiler = {.program = program, .next = program->next, .out = out};
    bool is_inline = take(&compiler, "inline");
    expect(&compiler, "fn");
    const struct token *name = expect_name(&compiler);
    if (find_function(program, name->text))
        reject(&compiler, name, "this function is already defined");
    if (program->function_count == MAX_FUNCTIONS)
        reject(&compiler, name, "there are too many functions");

    memset(out, 0, sizeof *out);
    note_line_of(&compiler, name);
    emit_prologue(out);
    compile_body(&compiler);
    emit_epilogue(out);

    program->next = compiler.next;
    struct function *function = &program->functions[program->function_count++];
    *function = (struct function){.name = name, .is_inline = is_inline};
    snprintf(function->label, sizeof function->label, "toy:%s", name->text);
    return function;
}

struct function *compile_next(struct program *program, struct assembly *out)
{
    while (*program->next->text) {
        /* An inline function is compiled too, but only to check it. */
        struct function *function = compile_function(program, out);
        if (!function->is_inline)
            return function;
    }
    return NULL;
}
