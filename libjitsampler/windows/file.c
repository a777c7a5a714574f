#include <errno.h>
#include <stdlib.h>

#include "libjitsampler/windows/win32.h"

/* A lock here keeps readers out, so it is on a byte that no file reaches. */
#define LOCKED_BYTE (UINT64_C(1) << 62)

struct jsmp_file {
    HANDLE handle;
    bool shared;
};

static int last_error(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        return -ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_WRITE_PROTECT:
        return -EACCES;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return -ENOSPC;
    case ERROR_LOCK_VIOLATION:
    case ERROR_SHARING_VIOLATION:
        return -EBUSY;
    case ERROR_INVALID_NAME:
    case ERROR_NO_UNICODE_TRANSLATION:
        return -EINVAL;
    default:
        return -EIO;
    }
}

static bool is_plain_file(HANDLE handle)
{
    FILE_ATTRIBUTE_TAG_INFO tag;
    return GetFileType(handle) == FILE_TYPE_DISK &&
           !(GetFileInformationByHandleEx(handle, FileAttributeTagInfo, &tag, sizeof tag) &&
             tag.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
             IsReparseTagNameSurrogate(tag.ReparseTag));
}

/* A file or link at the path is replaced, never written through. */
static int open_wide_path(struct jsmp_file *file, const wchar_t *path)
{
    if (!file->shared && !DeleteFileW(path) && GetLastError() != ERROR_FILE_NOT_FOUND)
        return last_error();
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_DELETE | (file->shared ? FILE_SHARE_WRITE : 0);
    file->handle =
        CreateFileW(path, GENERIC_READ | GENERIC_WRITE, sharing, NULL,
                    file->shared ? OPEN_ALWAYS : CREATE_NEW, FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    if (file->handle == INVALID_HANDLE_VALUE)
        return last_error();
    if (is_plain_file(file->handle))
        return 0;
    CloseHandle(file->handle);
    return -EINVAL;
}

static int open_path(struct jsmp_file *file, const char *path)
{
    int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, NULL, 0);
    if (length <= 0)
        return last_error();
    wchar_t *wide = malloc((size_t)length * sizeof *wide);
    if (!wide)
        return -ENOMEM;
    MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, length);
    int result = open_wide_path(file, wide);
    free(wide);
    return result;
}

int jsmp_file_open(struct jsmp_file **file, const char *path, bool shared)
{
    struct jsmp_file *made = malloc(sizeof *made);
    if (!made)
        return -ENOMEM;
    made->shared = shared;
    int result = open_path(made, path);
    if (result)
        free(made);
    else
        *file = made;
    return result;
}

void jsmp_file_close(struct jsmp_file *file)
{
    CloseHandle(file->handle);
    free(file);
}

static OVERLAPPED at(uint64_t offset)
{
    OVERLAPPED place = {0};
    place.Offset = (DWORD)offset;
    place.OffsetHigh = (DWORD)(offset >> 32);
    return place;
}

int jsmp_file_claim(struct jsmp_file *file, uint64_t *size)
{
    OVERLAPPED place = at(LOCKED_BYTE);
    DWORD flags = LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY;
    if (file->shared && !LockFileEx(file->handle, flags, 0, 1, 0, &place))
        return last_error();
    LARGE_INTEGER length;
    if (!GetFileSizeEx(file->handle, &length)) {
        int result = last_error();
        jsmp_file_release(file);
        return result;
    }
    *size = (uint64_t)length.QuadPart;
    return 0;
}

void jsmp_file_release(struct jsmp_file *file)
{
    OVERLAPPED place = at(LOCKED_BYTE);
    if (file->shared)
        UnlockFileEx(file->handle, 0, 1, 0, &place);
}

int jsmp_file_read(struct jsmp_file *file, uint64_t offset, void *bytes, size_t size)
{
    OVERLAPPED place = at(offset);
    DWORD done;
    if (!ReadFile(file->handle, bytes, (DWORD)size, &done, &place))
        return last_error();
    return done == size ? 0 : -EIO;
}

int jsmp_file_write(struct jsmp_file *file, uint64_t offset, const void *bytes, size_t size)
{
    OVERLAPPED place = at(offset);
    DWORD done;
    if (!WriteFile(file->handle, bytes, (DWORD)size, &done, &place))
        return last_error();
    return done == size ? 0 : -ENOSPC;
}
