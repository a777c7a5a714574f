/* This process's names and mappings. */
#include <wchar.h>

#include "libjitsampler/core.h"
#include "libjitsampler/windows/win32.h"
#include "perfdata/layout.h"

#include <psapi.h>

#define PATH_LENGTH 1024
#define UTF8_SIZE (3 * PATH_LENGTH)
#define EXECUTABLE (PAGE_EXECUTE | PAGE_EXECUTE_READ | WRITABLE_CODE)
#define WRITABLE_CODE (PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY)

uint32_t jsmp_process_id(void)
{
    return GetCurrentProcessId();
}

void jsmp_copy_wide_name(char *name, size_t size, const wchar_t *text)
{
    char converted[UTF8_SIZE];
    if (WideCharToMultiByte(CP_UTF8, 0, text, -1, converted, sizeof converted, NULL, NULL))
        jsmp_copy_name(name, size, converted);
}

void jsmp_process_name(char name[THREAD_NAME_SIZE])
{
    wchar_t path[PATH_LENGTH];
    if (!K32GetProcessImageFileNameW(GetCurrentProcess(), path, PATH_LENGTH))
        return;
    const wchar_t *separator = wcsrchr(path, L'\\');
    jsmp_copy_wide_name(name, THREAD_NAME_SIZE, separator ? separator + 1 : path);
}

uint32_t jsmp_cpu_count(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}

void jsmp_host_name(char name[HOST_NAME_SIZE])
{
    wchar_t text[MAX_COMPUTERNAME_LENGTH + 1];
    DWORD length = MAX_COMPUTERNAME_LENGTH + 1;
    if (GetComputerNameW(text, &length))
        jsmp_copy_wide_name(name, HOST_NAME_SIZE, text);
}

/* The kernel names a file by its device, as in \Device\HarddiskVolume2\app.exe. */
struct drives {
    wchar_t devices['Z' - 'A' + 1][64];
};

static void list_drives(struct drives *drives)
{
    DWORD present = GetLogicalDrives();
    for (int i = 0; i <= 'Z' - 'A'; i++) {
        wchar_t drive[] = {(wchar_t)('A' + i), L':', 0};
        if (!(present >> i & 1) ||
            !QueryDosDeviceW(drive, drives->devices[i], sizeof *drives->devices / sizeof(wchar_t)))
            drives->devices[i][0] = 0;
    }
}

static const wchar_t *with_drive_letter(const struct drives *drives, wchar_t *path)
{
    if (wcsncmp(path, L"\\??\\", 4) == 0)
        return path + 4;
    for (int i = 0; i <= 'Z' - 'A'; i++) {
        size_t length = wcslen(drives->devices[i]);
        if (length >= 2 && wcsncmp(path, drives->devices[i], length) == 0 && path[length] == '\\') {
            path[length - 2] = (wchar_t)('A' + i);
            path[length - 1] = L':';
            return path + length - 2;
        }
    }
    return path;
}

static void visit_region(const MEMORY_BASIC_INFORMATION *region, const struct drives *drives,
                         jsmp_mapping_visitor *visit, void *context)
{
    bool executable = region->Protect & EXECUTABLE;
    bool read_only_view = region->Type == MEM_MAPPED && region->Protect == PAGE_READONLY;
    if (region->State != MEM_COMMIT || !(executable || read_only_view))
        return;
    wchar_t wide[PATH_LENGTH];
    char path[UTF8_SIZE] = "";
    if (region->Type != MEM_PRIVATE &&
        K32GetMappedFileNameW(GetCurrentProcess(), region->BaseAddress, wide, PATH_LENGTH))
        jsmp_copy_wide_name(path, sizeof path, with_drive_letter(drives, wide));
    struct jsmp_mapping mapping = {
        .start = (uintptr_t)region->BaseAddress,
        .end = (uint64_t)(uintptr_t)region->BaseAddress + region->RegionSize,
        .file_offset = (uintptr_t)region->BaseAddress - (uintptr_t)region->AllocationBase,
        .protection = PERFDATA_PROT_READ | (executable ? PERFDATA_PROT_EXEC : 0) |
                      (region->Protect & WRITABLE_CODE ? PERFDATA_PROT_WRITE : 0),
        .path = path,
    };
    visit(context, &mapping);
}

int jsmp_scan_mappings(jsmp_mapping_visitor *visit, void *context)
{
    struct drives drives;
    list_drives(&drives);
    MEMORY_BASIC_INFORMATION region;
    for (uintptr_t address = 0; VirtualQuery((void *)address, &region, sizeof region);) {
        visit_region(&region, &drives, visit, context);
        uintptr_t next = (uintptr_t)region.BaseAddress + region.RegionSize;
        if (next <= address)
            break;
        address = next;
    }
    return 0;
}
