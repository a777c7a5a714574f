/* The dump as a file, on Windows. Paths are in the process's code page, as getenv() gives them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "libjitwriter/buffer.h"

static int last_error(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
        return -ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
        return -EACCES;
    case ERROR_WRITE_PROTECT:
        return -EROFS;
    case ERROR_ALREADY_EXISTS:
    case ERROR_FILE_EXISTS:
        return -EEXIST;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return -ENOSPC;
    case ERROR_FILENAME_EXCED_RANGE:
        return -ENAMETOOLONG;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
        return -ENOMEM;
    default:
        return -EIO;
    }
}

static HANDLE handle_of(const struct jitw_file *file)
{
    return (HANDLE)file->handle;
}

/* Attributes for something that is for this process's user alone. */
struct private_access {
    SECURITY_ATTRIBUTES attributes;
    SECURITY_DESCRIPTOR descriptor;
    union {
        ACL list;
        char list_bytes[sizeof(ACL) + sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE];
    };
};

static int make_private_access(struct private_access *access)
{
    union {
        TOKEN_USER token;
        char bytes[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
    } user;
    HANDLE token;
    DWORD size;
    access->attributes =
        (SECURITY_ATTRIBUTES){sizeof access->attributes, &access->descriptor, FALSE};
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return last_error();
    bool made =
        GetTokenInformation(token, TokenUser, &user, sizeof user, &size) &&
        InitializeAcl(&access->list, sizeof access->list_bytes, ACL_REVISION) &&
        AddAccessAllowedAce(&access->list, ACL_REVISION, FILE_ALL_ACCESS, user.token.User.Sid) &&
        InitializeSecurityDescriptor(&access->descriptor, SECURITY_DESCRIPTOR_REVISION) &&
        SetSecurityDescriptorDacl(&access->descriptor, TRUE, &access->list, FALSE) &&
        SetSecurityDescriptorControl(&access->descriptor, SE_DACL_PROTECTED, SE_DACL_PROTECTED);
    int error = made ? 0 : last_error();
    CloseHandle(token);
    return error;
}

int jitw_file_create(struct jitw_file *file, const char *directory)
{
    *file = JITW_NO_FILE;
    struct private_access access;
    int error = make_private_access(&access);
    if (error)
        return error;
    size_t capacity = strlen(directory) + sizeof "\\jitted-XXXXXX\\jit-4294967295.dump";
    char *path = malloc(capacity);
    if (!path)
        return -ENOMEM;

    error = -EEXIST;
    uint64_t noise = jitw_nanoseconds() ^ jitw_process_id();
    for (int attempt = 0; error == -EEXIST && attempt < 100; attempt++) {
        noise = noise * 6364136223846793005u + 1;
        snprintf(path, capacity, "%s\\jitted-%06x", directory, (unsigned)(noise >> 40));
        error = CreateDirectoryA(path, &access.attributes) ? 0 : last_error();
    }
    if (error) {
        free(path);
        return error;
    }
    size_t length = strlen(path);
    snprintf(path + length, capacity - length, "\\jit-%u.dump", (unsigned)jitw_process_id());
    file->path = path;
    file->handle = (intptr_t)CreateFileA(path, GENERIC_READ | GENERIC_WRITE,
                                         FILE_SHARE_READ | FILE_SHARE_DELETE, &access.attributes,
                                         CREATE_NEW, FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    if (file->handle != JITW_NO_HANDLE)
        return 0;
    error = last_error();
    jitw_file_discard(file);
    return error;
}

static void *map_view(const struct jitw_file *file, bool writable, uint64_t offset, size_t size)
{
    HANDLE section = CreateFileMappingA(handle_of(file), NULL,
                                        writable ? PAGE_READWRITE : PAGE_READONLY, 0, 0, NULL);
    if (!section)
        return NULL;
    void *view = MapViewOfFile(section, writable ? FILE_MAP_WRITE : FILE_MAP_READ,
                               (DWORD)(offset >> 32), (DWORD)offset, size);
    DWORD error = GetLastError();
    CloseHandle(section);
    SetLastError(error);
    return view;
}

int jitw_file_announce(struct jitw_file *file)
{
    file->marker = map_view(file, false, 0, 1);
    return file->marker ? 0 : last_error();
}

uint64_t jitw_file_size_limit(void)
{
    return UINT64_MAX;
}

static bool is_readable(struct jitw_span span)
{
    const DWORD readable = PAGE_READONLY | PAGE_READWRITE | PAGE_WRITECOPY | PAGE_EXECUTE_READ |
                           PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;
    MEMORY_BASIC_INFORMATION region;
    for (const char *at = span.bytes, *end = at + span.size; at < end;
         at = (const char *)region.BaseAddress + region.RegionSize) {
        if (!VirtualQuery(at, &region, sizeof region) || region.State != MEM_COMMIT ||
            !(region.Protect & readable) || (region.Protect & PAGE_GUARD))
            return false;
    }
    return true;
}

static OVERLAPPED position_of(uint64_t offset)
{
    OVERLAPPED position = {0};
    position.Offset = (DWORD)offset;
    position.OffsetHigh = (DWORD)(offset >> 32);
    return position;
}

/* Windows can gather only whole pages, so the spans are copied. Only the last can be a caller's. */
int jitw_file_write(const struct jitw_file *file, uint64_t offset, const struct jitw_span *spans,
                    size_t count)
{
    if (count > 1 && !is_readable(spans[count - 1]))
        return -EFAULT;
    struct jitw_buffer all;
    jitw_buffer_init(&all);
    for (size_t i = 0; i < count; i++)
        jitw_put(&all, spans[i].bytes, spans[i].size);

    int error = all.error;
    OVERLAPPED position = position_of(offset);
    DWORD written = 0;
    if (!error && !WriteFile(handle_of(file), all.bytes, (DWORD)all.size, &written, &position))
        error = last_error();
    if (!error && written != all.size)
        error = -ENOSPC;
    jitw_buffer_free(&all);
    return error;
}

int jitw_file_read(const struct jitw_file *file, uint64_t offset, void *bytes, size_t size)
{
    OVERLAPPED position = position_of(offset);
    DWORD got;
    if (!ReadFile(handle_of(file), bytes, (DWORD)size, &got, &position))
        return last_error();
    return got == size ? 0 : -EIO;
}

/* A file cannot shrink while any of it is mapped, the marker included. */
int jitw_file_truncate(struct jitw_file *file, uint64_t size)
{
    bool was_announced = file->marker;
    jitw_file_disown(file);
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = (LONGLONG)size};
    int error = SetFileInformationByHandle(handle_of(file), FileEndOfFileInfo, &end, sizeof end)
                    ? 0
                    : last_error();
    if (was_announced)
        jitw_file_announce(file);
    return error;
}

void jitw_file_disown(struct jitw_file *file)
{
    if (file->marker)
        UnmapViewOfFile(file->marker);
    file->marker = NULL;
}

/* Windows programs do not close handles that they did not open. */
int jitw_file_regain(struct jitw_file *file)
{
    (void)file;
    return 0;
}

int jitw_file_close(struct jitw_file *file)
{
    jitw_file_disown(file);
    int error = file->handle == JITW_NO_HANDLE || CloseHandle(handle_of(file)) ? 0 : last_error();
    free(file->path);
    *file = JITW_NO_FILE;
    return error;
}

void jitw_file_discard(struct jitw_file *file)
{
    char *path = file->path;
    file->path = NULL;
    jitw_file_close(file);
    DeleteFileA(path);
    *strrchr(path, '\\') = '\0';
    RemoveDirectoryA(path);
    free(path);
}

/* A page of a compressed or remote file can fail to come back, and raise an exception. */
bool jitw_file_prepare_window(struct jitw_file *file)
{
    const char drive[] = {file->path[0], file->path[1], '\\', '\0'};
    return GetDriveTypeA(drive) == DRIVE_FIXED &&
           !(GetFileAttributesA(file->path) & FILE_ATTRIBUTE_COMPRESSED);
}

void *jitw_file_map_window(const struct jitw_file *file, uint64_t offset, size_t size)
{
    return map_view(file, true, offset, size);
}

void jitw_file_unmap_window(void *window, size_t size)
{
    (void)size;
    UnmapViewOfFile(window);
}
