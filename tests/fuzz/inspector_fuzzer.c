/* The input is what a Node's port sends, and also its options and its table of sockets. */
#include <fcntl.h>
#include <unistd.h>

#include "record/attach/node/start_options.h"
#include "record/attach/node/web_messages.h"
#include "record/attach/sockets.h"
#include "tests/fuzz/harness.h"

/* A message is whole with its last byte, and what follows that does not change it. */
static void check_parser(web_parser *parse, const uint8_t *bytes, size_t size)
{
    struct web_message whole = {0}, again = {0};
    if (parse(bytes, size, &whole) != WEB_WHOLE)
        return;
    REQUIRE(whole.body && whole.body <= whole.end && whole.end <= size);
    REQUIRE(whole.end - whole.body <= LONGEST_WEB_MESSAGE);
    REQUIRE(parse(bytes, whole.end, &again) == WEB_WHOLE && again.end == whole.end);
    REQUIRE(parse(bytes, whole.end - 1, &again) != WEB_WHOLE);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    check_parser(web_parse_response, bytes, size);
    check_parser(web_parse_frame, bytes, size);

    harness_begin();
    REQUIRE(symlink(".", "net") == 0);
    const char *const names[] = {"cmdline", "environ", "tcp", "unix"};
    for (size_t i = 0; i < LENGTH_OF(names); i++)
        harness_write_file(names[i], bytes, size);
    struct running process = {.proc = open(".", O_RDONLY | O_DIRECTORY)};
    loopback_port_is_taken(&process, node_options_of(&process).port);
    REQUIRE(!abstract_listeners_of(&process, "").count);
    close(process.proc);
    return 0;
}
