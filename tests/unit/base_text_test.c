/* Plain text, JSON and error messages. */
#include <errno.h>
#include <math.h>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "tests/unit/unit.h"

static const struct {
    const char *text;
    const char *plain;
} spellings[] = {
    {"", ""},
    {"caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x99\x82", "caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x99\x82"},
    {"\x1b[2J\n\x7f", "\\x1b[2J\\x0a\\x7f"},
    {"\xc2\x9b", "\\xc2\\x9b"},                   /* a control above ASCII */
    {"\xc0\xaf", "\\xc0\\xaf"},                   /* overlong */
    {"\xed\xa0\x80", "\\xed\\xa0\\x80"},          /* a surrogate */
    {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"}, /* past the last character */
    {"x\xe2\x82", "x\\xe2\\x82"},                 /* cut short */
    {"\xe2\x80\xa8", "\\xe2\\x80\\xa8"},          /* line separator */
    {"\xe2\x80\xac", "\\xe2\\x80\\xac"},          /* end of a direction override */
    {"\xe2\x80\x8f", "\\xe2\\x80\\x8f"},          /* right-to-left mark */
    {"\xd8\x9c", "\\xd8\\x9c"},                   /* Arabic letter mark */
};

START_TEST(bytes_that_are_not_plain_are_spelled)
{
    char *plain = text_copy_plain(spellings[_i].text);
    ck_assert_str_eq(plain, spellings[_i].plain);
    ck_assert_uint_eq(text_plain_length(plain), strlen(plain));
    free(plain);
}

START_TEST(prefixes_and_suffixes)
{
    ck_assert(text_starts_with("jit-1.dump", "jit-") && !text_starts_with("jit", "jit-"));
    ck_assert(text_ends_with("jit-1.dump", ".dump") && !text_ends_with("dump", ".dump"));
}

START_TEST(json_nests_and_escapes)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    struct json json = json_begin_document(out, "test", 2);
    json_begin_array(&json, "none");
    json_end_array(&json);
    json_begin_array(&json, "rows");
    json_begin_object(&json, NULL);
    json_string(&json, "name", "\"\\\n\xff\xc3\xa9");
    json_string(&json, "file", NULL);
    json_address(&json, "at", UINT64_MAX);
    json_end_object(&json);
    json_signed(&json, NULL, -3);
    json_real(&json, NULL, NAN);
    json_real(&json, NULL, 0.25);
    json_bool(&json, NULL, true);
    json_end_array(&json);
    json_end_document(&json);
    fclose(out);
    ck_assert_str_eq(text, "{\n  \"format\": \"test\",\n  \"version\": 2,\n  \"none\": [],\n"
                           "  \"rows\": [\n    {\"name\": \"\\\"\\\\\\u000a\\\\xff\xc3\xa9\", "
                           "\"file\": null, \"at\": \"0xffffffffffffffff\"},\n"
                           "    -3,\n    null,\n    0.25,\n    true\n  ]\n}\n");
    free(text);
}

START_TEST(an_error_names_file_offset_cause_and_remedy)
{
    struct error error;
    errno = ENOSPC;
    ck_assert(!FAIL_SYSTEM(&error, "out", "write"));
    ck_assert_int_eq(error.system_code, ENOSPC);
    ck_assert(text_starts_with(error.message, "out: cannot write: "));
    ck_assert(text_ends_with(error.message, "; free some space or choose another place"));

    ck_assert(!FAIL(&error, "in", 40, "is %s", "cut"));
    ck_assert_str_eq(error.message, "in: offset 40: is cut");
    ck_assert_int_eq(error.system_code, 0);
}

START_TEST(a_long_path_leaves_room_for_the_cause)
{
    char path[4096] = "";
    memset(path, 'p', sizeof path - 1);
    struct error error;
    error_describe(&error, path, NO_OFFSET, "is cut");
    ck_assert(text_ends_with(error.message, "p: is cut"));
}

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, bytes_that_are_not_plain_are_spelled, 0, LENGTH_OF(spellings));
    tcase_add_test(tests, prefixes_and_suffixes);
    tcase_add_test(tests, json_nests_and_escapes);
    tcase_add_test(tests, an_error_names_file_offset_cause_and_remedy);
    tcase_add_test(tests, a_long_path_leaves_room_for_the_cause);
}
