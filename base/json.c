#include "base/json.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"

/* Deeper values share their parent's line, which leaves one record a line. */
#define DEEPEST_OWN_LINE 2u

static void write_quoted(FILE *out, const char *text)
{
    putc_unlocked('"', out);
    while (*text) {
        for (size_t plain = text_plain_length(text); plain; plain--, text++) {
            if (*text == '"' || *text == '\\')
                putc_unlocked('\\', out);
            putc_unlocked(*text, out);
        }
        if (!*text)
            break;
        uint32_t code;
        size_t length = text_decode(text, &code);
        if (length)
            fprintf(out, "\\u%04" PRIx32, code);
        else
            fprintf(out, "\\\\x%02x", (unsigned char)*text);
        text += length ? length : 1;
    }
    putc_unlocked('"', out);
}

static void start_line(const struct json *json)
{
    fprintf(json->out, "\n%*s", (int)json->depth * 2, "");
}

static void begin_value(struct json *json, const char *key)
{
    if (json->after_value)
        putc_unlocked(',', json->out);
    if (json->depth && json->depth <= DEEPEST_OWN_LINE)
        start_line(json);
    else if (json->after_value)
        putc_unlocked(' ', json->out);
    if (key) {
        write_quoted(json->out, key);
        fputs(": ", json->out);
    }
    json->after_value = true;
}

static void begin_container(struct json *json, const char *key, char bracket)
{
    begin_value(json, key);
    putc_unlocked(bracket, json->out);
    json->depth++;
    json->after_value = false;
}

static void end_container(struct json *json, char bracket)
{
    if (json->depth-- <= DEEPEST_OWN_LINE && json->after_value)
        start_line(json);
    putc_unlocked(bracket, json->out);
    json->after_value = true;
}

struct json json_begin_document(FILE *out, const char *format, unsigned version)
{
    struct json json = {.out = out};
    json_begin_object(&json, NULL);
    json_string(&json, "format", format);
    json_unsigned(&json, "version", version);
    return json;
}

void json_end_document(struct json *json)
{
    json_end_object(json);
    putc_unlocked('\n', json->out);
}

void json_begin_object(struct json *json, const char *key)
{
    begin_container(json, key, '{');
}

void json_end_object(struct json *json)
{
    end_container(json, '}');
}

void json_begin_array(struct json *json, const char *key)
{
    begin_container(json, key, '[');
}

void json_end_array(struct json *json)
{
    end_container(json, ']');
}

void json_string(struct json *json, const char *key, const char *text)
{
    begin_value(json, key);
    if (text)
        write_quoted(json->out, text);
    else
        fputs("null", json->out);
}

void json_unsigned(struct json *json, const char *key, uint64_t value)
{
    begin_value(json, key);
    fprintf(json->out, "%" PRIu64, value);
}

void json_signed(struct json *json, const char *key, int64_t value)
{
    begin_value(json, key);
    fprintf(json->out, "%" PRId64, value);
}

void json_real(struct json *json, const char *key, double value)
{
    begin_value(json, key);
    if (isfinite(value))
        fprintf(json->out, "%.10g", value);
    else
        fputs("null", json->out);
}

void json_address(struct json *json, const char *key, uint64_t value)
{
    begin_value(json, key);
    fprintf(json->out, "\"0x%" PRIx64 "\"", value);
}

void json_bool(struct json *json, const char *key, bool value)
{
    begin_value(json, key);
    fputs(value ? "true" : "false", json->out);
}
