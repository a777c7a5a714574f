/* A runtime that waits to be switched on. It obeys one letter at a time, and prints each result. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libjitwriter/jitwriter.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static jitwriter *writer;
static jitwriter_listener *listener;
static char code[64];

static void on_switch(jitwriter *new_writer, void *context)
{
    pthread_mutex_lock(&lock);
    writer = new_writer;
    jitwriter_add(writer, context, code, 16);
    pthread_mutex_unlock(&lock);
}

static int add(void)
{
    pthread_mutex_lock(&lock);
    int result = writer ? jitwriter_add(writer, "new", code + 16, 16) : 1;
    pthread_mutex_unlock(&lock);
    return result;
}

static int add_in_child(void)
{
    if (fork() == 0) {
        int result = add();
        jitwriter_stop_listening(listener);
        _exit(result || writer);
    }
    int status;
    wait(&status);
    return status;
}

/* Returns whether the socket that takes the listener's number is left alone. */
static int close_descriptors_and_stop(void)
{
    for (int fd = STDERR_FILENO + 1; fd < 16; fd++)
        close(fd);
    int own[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, own) != 0)
        return -1;
    jitwriter_stop_listening(listener);
    return send(own[0], "", 1, MSG_NOSIGNAL) + send(own[1], "", 1, MSG_NOSIGNAL) != 2;
}

static int obey(int letter)
{
    static char name[] = "existing";
    switch (letter) {
    case 'l':
        return jitwriter_listen(&listener, on_switch, name);
    case 'n':
        return jitwriter_listen(&listener, NULL, NULL);
    case 'a':
        return add();
    case 'f':
        return add_in_child();
    case 'c':
        return close_descriptors_and_stop();
    default:
        jitwriter_stop_listening(listener);
        return 0;
    }
}

int main(void)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    for (int letter; (letter = getchar()) != EOF;)
        printf("%d\n", obey(letter));
    return 0;
}
