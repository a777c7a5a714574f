/* As much of HTTP and WebSocket as a client of Node's inspector needs. */
#ifndef RECORD_ATTACH_NODE_WEB_MESSAGES_H
#define RECORD_ATTACH_NODE_WEB_MESSAGES_H

#include "base/buffer.h"

#define LONGEST_WEB_MESSAGE (1u << 20)

enum web_state {
    WEB_INCOMPLETE,
    WEB_WHOLE,
    WEB_BAD, /* or too long */
};

/* The message that some bytes start with. */
struct web_message {
    unsigned status; /* of HTTP */
    size_t body;     /* its offset */
    size_t end;
};

typedef enum web_state web_parser(const uint8_t *bytes, size_t size, struct web_message *message);

web_parser web_parse_response;
/* Takes only a whole text, since the inspector sends nothing else before it closes. */
web_parser web_parse_frame;
void web_append_frame(struct buffer *out, const char *text);

#endif
