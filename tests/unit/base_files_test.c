/* Inputs, outputs, and what is removed when a run stops early. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/input.h"
#include "base/files/output.h"
#include "base/files/output_directory.h"
#include "base/files/unfinished.h"
#include "tests/unit/unit.h"

static struct error error;

static void enter_empty_directory(void)
{
    char name[] = "case-XXXXXX";
    ck_assert(mkdtemp(name) && chdir(name) == 0);
    umask(022);
}

static void put(const char *path, const char *text)
{
    int fd = creat(path, 0644);
    ck_assert(file_write(fd, text, strlen(text)) && close(fd) == 0);
}

static void assert_holds(const char *path, const char *expected)
{
    char text[64] = "";
    int fd = open(path, O_RDONLY);
    ck_assert(read(fd, text, sizeof text - 1) >= 0 && close(fd) == 0);
    ck_assert_str_eq(text, expected);
}

static int count_entries(const char *path)
{
    DIR *directory = memory_require(opendir(path));
    int count = 0;
    while (readdir(directory))
        count++;
    closedir(directory);
    return count - 2;
}

static void assert_refused(const char *path, unsigned flags, const char *cause)
{
    struct input input;
    ck_assert(!input_open(&input, path, flags, &error));
    ck_assert_msg(strstr(error.message, cause), "%s", error.message);
}

START_TEST(paths_split_at_the_last_slash)
{
    static const char *const cases[][3] = {
        {"a", ".", "a"}, {"/a", "/", "a"}, {"a/b/c", "a/b", "c"}};
    char *directory = path_directory(cases[_i][0]);
    ck_assert_str_eq(directory, cases[_i][1]);
    ck_assert_str_eq(path_base(cases[_i][0]), cases[_i][2]);
    free(directory);
}

START_TEST(only_a_regular_file_with_content_is_an_input)
{
    put("empty", "");
    put("file", "x");
    ck_assert(mkfifo("fifo", 0600) == 0 && symlink("file", "link") == 0);
    assert_refused("absent", 0, "absent: cannot open");
    assert_refused("empty", 0, "is empty");
    assert_refused(".", INPUT_STREAM, "is a directory");
    assert_refused("fifo", 0, "is a pipe");
    assert_refused("/dev/null", INPUT_STREAM, "is a device");
    assert_refused("link", INPUT_NO_LINK, "is a symbolic link");
}

START_TEST(an_input_that_shrinks_says_where)
{
    struct input input;
    char bytes[6];
    put("file", "abcdef");
    ck_assert(input_open(&input, "file", 0, &error) && truncate("file", 4) == 0);
    ck_assert(!input_read(input.fd, "file", 0, bytes, input.size, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "file: offset 4: the file shrank"));
    input_close(&input);
}

START_TEST(both_ends_of_a_non_blocking_pipe_wait)
{
    static char bytes[1 << 20];
    int ends[2];
    ck_assert(pipe2(ends, O_NONBLOCK) == 0 && dup2(ends[0], STDIN_FILENO) == STDIN_FILENO);
    if (fork() == 0) {
        close(ends[0]);
        close(STDIN_FILENO);
        usleep(20000);
        _exit(!file_write(ends[1], bytes, sizeof bytes));
    }
    close(ends[1]);
    struct input input;
    ck_assert_msg(input_open(&input, "-", INPUT_STREAM, &error), "%s", error.message);
    ck_assert_uint_eq(input.size, sizeof bytes);
    int status;
    ck_assert(wait(&status) > 0 && status == 0);
}

START_TEST(a_file_redirected_to_standard_input_is_known_as_an_input)
{
    struct input input;
    put("file", "abc");
    ck_assert_int_eq(dup2(open("file", O_RDONLY), STDIN_FILENO), STDIN_FILENO);
    ck_assert(input_open(&input, "-", INPUT_STREAM, &error));
    ck_assert(output_would_replace("file", &input.status));
    ck_assert(!output_would_replace("other", &input.status));
}

START_TEST(an_output_appears_only_when_committed)
{
    bool commit = _i;
    struct output output;
    put("out", "old");
    ck_assert(output_create(&output, "out", 0644, &error));
    fputs("new", output_text(&output));
    fflush(output_text(&output));
    assert_holds("out", "old");
    ck_assert(!commit || output_commit(&output, &error));
    output_close(&output);
    assert_holds("out", commit ? "new" : "old");
    ck_assert_int_eq(count_entries("."), 1);
}

START_TEST(an_output_replaces_a_link_and_spares_its_target)
{
    struct output output;
    put("target", "old");
    ck_assert_int_eq(symlink("target", "out"), 0);
    ck_assert(output_create(&output, "out", 0644, &error) && file_write(output.fd, "new", 3));
    ck_assert(output_commit(&output, &error));
    output_close(&output);
    assert_holds("target", "old");
    assert_holds("out", "new");
}

START_TEST(a_failed_write_fails_the_commit)
{
    struct output output;
    ck_assert(output_create(&output, "/dev/full", 0644, &error));
    fputs("text", output_text(&output));
    ck_assert(!output_commit(&output, &error));
    ck_assert_int_eq(error.system_code, ENOSPC);
    output_close(&output);
}

START_TEST(no_one_new_may_read_an_output)
{
    gid_t ours = getegid();
    ck_assert_uint_eq(output_mode_for(&(struct stat){.st_mode = 0777, .st_gid = ours + 1}), 0644);
    ck_assert_uint_eq(output_mode_for(&(struct stat){.st_mode = 0640, .st_gid = ours}), 0640);
    ck_assert_uint_eq(output_mode_for(&(struct stat){.st_mode = 0640, .st_gid = ours + 1}), 0600);
    ck_assert_uint_eq(output_mode_for(&(struct stat){.st_mode = 0604, .st_gid = ours}), 0600);

    struct stat shared = {.st_mode = S_ISGID | 0775, .st_gid = ours + 1};
    ck_assert_uint_eq(output_mode_in(&shared, 0640), 0600);
    ck_assert_uint_eq(output_mode_in(&shared, 0644), 0644);
    shared.st_gid = ours;
    ck_assert_uint_eq(output_mode_in(&shared, 0640), 0640);
}

static void fill_directory(struct output_directory *directory, int files)
{
    ck_assert(output_directory_create(directory, "parent", false, "run-", 0640, &error));
    for (int i = 0; i < files; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        ck_assert_int_eq(close(output_directory_add(directory, name, &error)), 0);
    }
}

START_TEST(a_directory_stays_only_when_kept)
{
    struct output_directory directory;
    fill_directory(&directory, 3);
    output_directory_close(&directory);
    ck_assert_int_eq(count_entries("."), 0);

    fill_directory(&directory, 3);
    ck_assert_int_eq(output_directory_add(&directory, "0", &error), -1);
    struct stat status;
    ck_assert(stat(directory.path, &status) == 0 && (status.st_mode & 0777) == 0750);
    output_directory_keep(&directory);
    unfinished_remove_all();
    ck_assert_int_eq(count_entries(directory.path), 3);
    output_directory_close(&directory);
    ck_assert_int_eq(count_entries("parent"), 1);
}

START_TEST(a_copy_has_every_byte)
{
    static uint32_t words[50001];
    static uint32_t copied[LENGTH_OF(words)];
    for (uint32_t i = 0; i < LENGTH_OF(words); i++)
        words[i] = i;
    int fd = creat("original", 0644);
    ck_assert(file_write(fd, words, sizeof words) && close(fd) == 0);
    struct input input;
    fd = open("copy", O_CREAT | O_RDWR, 0644);
    ck_assert(input_open(&input, "original", 0, &error));
    ck_assert(input_copy(&input, "original", fd, "copy", &error));
    ck_assert_int_eq(lseek(fd, 0, SEEK_END), sizeof words);
    ck_assert(input_read(fd, "copy", 0, copied, sizeof copied, &error));
    ck_assert_mem_eq(copied, words, sizeof words);
    close(fd);
    input_close(&input);
}

START_TEST(a_linked_parent_is_followed_only_when_asked)
{
    bool follow = _i;
    struct output_directory directory;
    ck_assert(mkdir("real", 0755) == 0 && symlink("real", "link") == 0);
    ck_assert(output_directory_create(&directory, "link", follow, "run-", 0644, &error) == follow);
    ck_assert_int_eq(count_entries("real"), follow);
    output_directory_close(&directory);
}

START_TEST(an_early_stop_removes_what_is_unfinished)
{
    struct output_directory directory;
    struct output output;
    fill_directory(&directory, 1000); /* more than one read of the directory gives */
    ck_assert(output_create(&output, "out", 0644, &error));
    unfinished_remove_all();
    ck_assert_int_eq(count_entries("."), 0);
    output_close(&output);
    output_directory_close(&directory);
}

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_empty_directory, NULL);
    tcase_add_loop_test(tests, paths_split_at_the_last_slash, 0, 3);
    tcase_add_test(tests, only_a_regular_file_with_content_is_an_input);
    tcase_add_test(tests, an_input_that_shrinks_says_where);
    tcase_add_test(tests, both_ends_of_a_non_blocking_pipe_wait);
    tcase_add_test(tests, a_file_redirected_to_standard_input_is_known_as_an_input);
    tcase_add_loop_test(tests, an_output_appears_only_when_committed, 0, 2);
    tcase_add_test(tests, an_output_replaces_a_link_and_spares_its_target);
    tcase_add_test(tests, a_failed_write_fails_the_commit);
    tcase_add_test(tests, no_one_new_may_read_an_output);
    tcase_add_test(tests, a_directory_stays_only_when_kept);
    tcase_add_test(tests, a_copy_has_every_byte);
    tcase_add_loop_test(tests, a_linked_parent_is_followed_only_when_asked, 0, 2);
    tcase_add_test(tests, an_early_stop_removes_what_is_unfinished);
}
