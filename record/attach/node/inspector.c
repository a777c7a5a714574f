#include "record/attach/node/inspector.h"

#include <jansson.h>
#include <unistd.h>

#include "record/attach/node/web_messages.h"

#define HTTP_OK 200u
#define HTTP_SWITCHING 101u
#define READ_SIZE 4096u

static bool fail_to_understand(const struct inspector *inspector, struct error *error)
{
    return running_check(inspector->process, error) &&
           FAIL(error, inspector->process->label, NO_OFFSET,
                "its port does not answer as Node's inspector does");
}

/* Takes the next message. Its body is JSON, or else *body is NULL. Release it. */
static bool receive(struct inspector *inspector, web_parser *parse, unsigned status, json_t **body,
                    struct deadline deadline, struct error *error)
{
    struct buffer *received = &inspector->received;
    struct web_message message = {0};
    enum web_state state;
    while ((state = parse(received->items, received->count, &message)) == WEB_INCOMPLETE) {
        ARRAY_RESERVE(received, READ_SIZE);
        ssize_t count =
            reach_receive(inspector->process, inspector->socket, received->items + received->count,
                          READ_SIZE, deadline, error);
        if (count <= 0)
            return count == 0 && fail_to_understand(inspector, error);
        received->count += (size_t)count;
    }
    if (state == WEB_BAD || message.status != status)
        return fail_to_understand(inspector, error);
    *body = json_loadb((char *)received->items + message.body, message.end - message.body, 0, NULL);
    received->count -= message.end;
    memmove(received->items, received->items + message.end, received->count);
    return true;
}

/* Each request has a connection of its own. */
static bool request(struct inspector *inspector, const struct listener *port, const char *path,
                    const char *fields, struct deadline deadline, struct error *error)
{
    const struct running *process = inspector->process;
    inspector_disconnect(inspector);
    inspector->socket = reach_connect(process, &port->address, port->size, deadline);
    if (inspector->socket < 0)
        return running_check(process, error) &&
               FAIL_SYSTEM(error, process->label, "connect to its inspector");
    char *text = string_format("GET /%s HTTP/1.1\r\nHost: localhost\r\n%s\r\n", path, fields);
    bool sent = reach_send(process, inspector->socket, text, strlen(text), deadline, error);
    free(text);
    return sent;
}

bool inspector_connect(struct inspector *inspector, const struct running *process,
                       const struct listener *port, struct deadline deadline, struct error *error)
{
    static const char upgrade[] = "Connection: Upgrade\r\nUpgrade: websocket\r\n"
                                  "Sec-WebSocket-Key: aml0ZHVtcCByZWNvcmQgLXA=\r\n"
                                  "Sec-WebSocket-Version: 13\r\n";
    *inspector = (struct inspector){.process = process, .socket = -1};
    json_t *targets = NULL, *nothing = NULL;
    const char *id;
    bool connected =
        request(inspector, port, "json/list", "", deadline, error) &&
        receive(inspector, web_parse_response, HTTP_OK, &targets, deadline, error) &&
        ((json_unpack(targets, "[{s:s}]", "id", &id) == 0 &&
          !id[strspn(id, "0123456789abcdef-")]) ||
         fail_to_understand(inspector, error)) &&
        request(inspector, port, id, upgrade, deadline, error) &&
        receive(inspector, web_parse_response, HTTP_SWITCHING, &nothing, deadline, error);
    json_decref(targets);
    json_decref(nothing);
    return connected;
}

void inspector_disconnect(struct inspector *inspector)
{
    if (inspector->socket >= 0)
        close(inspector->socket);
    free(inspector->received.items);
    *inspector = (struct inspector){.process = inspector->process, .socket = -1};
}

bool inspector_post(struct inspector *inspector, const char *expression, struct error *error)
{
    json_t *call = json_pack("{s:i, s:s, s:{s:s, s:b, s:b}}", "id", ++inspector->last_id, "method",
                             "Runtime.evaluate", "params", "expression", expression,
                             "includeCommandLineAPI", true, "silent", true);
    char *text = memory_require(json_dumps(call, JSON_COMPACT));
    struct buffer frame = {0};
    web_append_frame(&frame, text);
    bool sent = reach_send(inspector->process, inspector->socket, frame.items, frame.count,
                           deadline_in(PATIENCE_MS), error);
    free(frame.items);
    free(text);
    json_decref(call);
    return sent;
}

char *inspector_evaluate(struct inspector *inspector, const char *expression,
                         struct deadline deadline, struct error *error)
{
    if (!inspector_post(inspector, expression, error))
        return NULL;
    json_t *reply = NULL;
    while (json_integer_value(json_object_get(reply, "id")) != inspector->last_id) {
        json_decref(reply);
        if (!receive(inspector, web_parse_frame, 0, &reply, deadline, error))
            return NULL;
    }
    const char *text = NULL;
    if (json_unpack(reply, "{s:{s:{s:s}}}", "result", "result", "value", &text) != 0 &&
        json_unpack(reply, "{s:{s:{s:s}}}", "result", "result", "description", &text) != 0)
        fail_to_understand(inspector, error);
    char *result = text ? string_copy(text) : NULL;
    json_decref(reply);
    return result;
}
