#include "record/attach/node/web_messages.h"

#define WHOLE_TEXT 0x81u
#define MASKED 0x80u
#define LENGTH_IN_2_BYTES 126u
#define LENGTH_IN_8_BYTES 127u

static enum web_state set_body(struct web_message *message, size_t body, uint64_t length,
                               size_t size)
{
    if (length > LONGEST_WEB_MESSAGE)
        return WEB_BAD;
    message->body = body;
    message->end = body + (size_t)length;
    return message->end <= size ? WEB_WHOLE : WEB_INCOMPLETE;
}

enum web_state web_parse_response(const uint8_t *bytes, size_t size, struct web_message *message)
{
    static const char version[] = "HTTP/1.", length_field[] = "\r\nContent-Length:";
    const uint8_t *end = size ? memmem(bytes, size, "\r\n\r\n", 4) : NULL;
    if (!end)
        return size < LONGEST_WEB_MESSAGE ? WEB_INCOMPLETE : WEB_BAD;
    char *head = memory_require(strndup((const char *)bytes, (size_t)(end - bytes)));
    const char *field = strcasestr(head, length_field), *status = strchr(head, ' ');
    bool is_http = status && strncmp(head, version, strlen(version)) == 0;
    uint64_t length = field ? strtoull(field + strlen(length_field), NULL, 10) : 0;
    message->status = is_http ? (unsigned)strtoul(status, NULL, 10) : 0;
    free(head);
    return is_http ? set_body(message, (size_t)(end - bytes) + 4, length, size) : WEB_BAD;
}

enum web_state web_parse_frame(const uint8_t *bytes, size_t size, struct web_message *message)
{
    if (size < 2)
        return WEB_INCOMPLETE;
    if (bytes[0] != WHOLE_TEXT || bytes[1] & MASKED)
        return WEB_BAD;
    size_t body = bytes[1] == LENGTH_IN_8_BYTES ? 10 : bytes[1] == LENGTH_IN_2_BYTES ? 4 : 2;
    if (size < body)
        return WEB_INCOMPLETE;
    uint64_t length = body == 2 ? bytes[1] : 0;
    for (size_t i = 2; i < body; i++)
        length = length << 8 | bytes[i];
    return set_body(message, body, length, size);
}

void web_append_frame(struct buffer *out, const char *text)
{
    uint64_t length = strlen(text);
    size_t length_bytes = length < LENGTH_IN_2_BYTES ? 0 : length <= UINT16_MAX ? 2 : 8;
    buffer_u8(out, WHOLE_TEXT);
    buffer_u8(out, (uint8_t)(MASKED | (length_bytes == 8 ? LENGTH_IN_8_BYTES
                                       : length_bytes    ? LENGTH_IN_2_BYTES
                                                         : length)));
    while (length_bytes--)
        buffer_u8(out, (uint8_t)(length >> 8 * length_bytes));
    /* A mask guards against proxies, and there is none. */
    buffer_u32(out, 0);
    buffer_bytes(out, text, (size_t)length);
}
