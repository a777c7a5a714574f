#include "inspect/listing.h"

#include <inttypes.h>

#include "base/text.h"

#define INDENT 12

static void end_line(struct listing *listing)
{
    if (listing->line_open)
        putc('\n', listing->out);
    listing->line_open = false;
}

void listing_begin_list(struct listing *listing, const char *key)
{
    if (listing->json)
        json_begin_array(listing->json, key);
}

void listing_end_list(struct listing *listing)
{
    if (listing->json)
        json_end_array(listing->json);
}

void listing_begin_row(struct listing *listing, const char *key, const char *label)
{
    if (listing->json) {
        json_begin_object(listing->json, key);
        return;
    }
    end_line(listing);
    fprintf(listing->out, "%*s%s", (int)listing->depth++ * INDENT, "", label);
    listing->line_open = true;
}

void listing_end_row(struct listing *listing)
{
    if (listing->json) {
        json_end_object(listing->json);
        return;
    }
    end_line(listing);
    listing->depth--;
}

void listing_unsigned(struct listing *listing, const char *key, uint64_t value)
{
    if (listing->json)
        json_unsigned(listing->json, key, value);
    else
        fprintf(listing->out, " %s=%" PRIu64, key, value);
}

void listing_signed(struct listing *listing, const char *key, int64_t value)
{
    if (listing->json)
        json_signed(listing->json, key, value);
    else
        fprintf(listing->out, " %s=%" PRId64, key, value);
}

void listing_address(struct listing *listing, const char *key, uint64_t value)
{
    if (listing->json)
        json_address(listing->json, key, value);
    else
        fprintf(listing->out, " %s=0x%" PRIx64, key, value);
}

void listing_string(struct listing *listing, const char *key, const char *text)
{
    if (listing->json) {
        json_string(listing->json, key, text);
    } else if (text) {
        fprintf(listing->out, " %s=", key);
        text_print_plain(listing->out, text);
    }
}

void listing_bytes(struct listing *listing, const char *key, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    char *text = memory_zeroed(size + 1, 2);
    for (size_t i = 0; i < size; i++) {
        text[2 * i] = digits[bytes[i] >> 4];
        text[2 * i + 1] = digits[bytes[i] & 15];
    }
    listing_string(listing, key, text);
    free(text);
}
