/* Writes JSON. Inside an object each call takes a key; elsewhere the key is NULL. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct json {
    FILE *out;
    unsigned depth;
    bool after_value;
};

/* Every document is an object that starts with its "format" and "version". */
struct json json_begin_document(FILE *out, const char *format, unsigned version);
void json_end_document(struct json *json);

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

/* Jansson has these two names too, so the linker must know ours by others. */
#define json_string json_write_string
#define json_real json_write_real

/* NULL gives null. A byte that is not UTF-8 is spelled \xNN within the string. */
void json_string(struct json *json, const char *key, const char *text);
void json_unsigned(struct json *json, const char *key, uint64_t value);
void json_signed(struct json *json, const char *key, int64_t value);
void json_real(struct json *json, const char *key, double value);
/* A string such as "0x7f00", since many readers hold only 53 bits of a number. */
void json_address(struct json *json, const char *key, uint64_t value);
void json_bool(struct json *json, const char *key, bool value);

#endif
