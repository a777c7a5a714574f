#include "record/attach/node/start_options.h"

#include "base/text.h"

/* "PORT", "HOST" or "HOST:PORT" */
static void take_address(struct node_options *options, const char *address)
{
    const char *colon = strrchr(address, ':');
    const char *port = colon ? colon + 1 : address;
    bool has_port = *port && !port[strspn(port, "0123456789")];
    if (has_port)
        options->port = (uint16_t)strtoul(port, NULL, 10);
    if (colon || !has_port)
        options->is_public = !text_starts_with(address, "127.") &&
                             !text_starts_with(address, "localhost") &&
                             !text_starts_with(address, "[::1]");
}

static bool is_option(const char *word, const char *name)
{
    return text_starts_with(word, name) && strcspn(word, "=") == strlen(name);
}

/* The words end with NULs, and so does what follows them. */
static void take_words(struct node_options *options, const char *words, size_t size)
{
    for (const char *word = words, *next; word < words + size; word = next) {
        next = word + strlen(word) + 1;
        const char *equals = strchr(word, '=');
        const char *value = equals ? equals + 1 : next < words + size ? next : "";
        bool opens = is_option(word, "--inspect") || is_option(word, "--inspect-brk") ||
                     is_option(word, "--inspect-wait");
        options->opens_at_start |= opens;
        if ((opens && equals) || is_option(word, "--inspect-port") ||
            is_option(word, "--debug-port"))
            take_address(options, value);
        if (is_option(word, "--inspect-publish-uid"))
            options->hides_id = !strstr(value, "http");
    }
}

struct node_options node_options_of(const struct running *process)
{
    struct node_options options = {.port = USUAL_INSPECTOR_PORT};
    char *variable = running_variable(process, "NODE_OPTIONS");
    size_t size = variable ? strlen(variable) : 0;
    for (size_t i = 0; i < size; i++)
        if (variable[i] == ' ')
            variable[i] = '\0';
    if (variable)
        take_words(&options, variable, size);
    char *command = running_read(process, "cmdline", &size);
    if (command)
        take_words(&options, command, size);
    free(command);
    free(variable);
    return options;
}
