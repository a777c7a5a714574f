#include "agents/jvm/vm_structs.h"

#include <dlfcn.h>
#include <stdio.h>

/* `table` is "Struct" or "Type". Returns an exported number that gives the layout of its rows. */
static uint64_t layout_of(const char *table, const char *what)
{
    char name[64];
    snprintf(name, sizeof name, "gHotSpotVM%sEntry%s", table, what);
    const uint64_t *value = dlsym(RTLD_DEFAULT, name);
    return value ? *value : 0;
}

/* Returns one cell of the row for this type and field, or for the type itself. NULL if none. */
static const char *find_cell(const char *type, const char *field, const char *column)
{
    const char *table = field ? "Struct" : "Type";
    const char *rows = dlsym(RTLD_DEFAULT, field ? "gHotSpotVMStructs" : "gHotSpotVMTypes");
    uint64_t stride = layout_of(table, "ArrayStride");
    uint64_t type_column = layout_of(table, "TypeNameOffset");
    uint64_t field_column = layout_of("Struct", "FieldNameOffset");
    const char *row = rows && stride ? pointer_at(rows) : NULL;
    for (; row && pointer_at(row + type_column); row += stride)
        if (strcmp(pointer_at(row + type_column), type) == 0 &&
            (!field || strcmp(pointer_at(row + field_column), field) == 0))
            return row + layout_of(table, column);
    return NULL;
}

const void *vm_static_field(const char *type, const char *field)
{
    const char *cell = find_cell(type, field, "AddressOffset");
    return cell ? pointer_at(cell) : NULL;
}

const uint64_t *vm_field_offset(const char *type, const char *field)
{
    return (const void *)find_cell(type, field, "OffsetOffset");
}

const uint64_t *vm_type_size(const char *type)
{
    return (const void *)find_cell(type, NULL, "SizeOffset");
}

void *vm_flag(const char *wanted)
{
    const char *const *flags = vm_static_field("JVMFlag", "flags");
    const size_t *count = vm_static_field("JVMFlag", "numFlags");
    const uint64_t *size = vm_type_size("JVMFlag");
    const uint64_t *name_at = vm_field_offset("JVMFlag", "_name");
    const uint64_t *value_at = vm_field_offset("JVMFlag", "_addr");
    if (!flags || !count || !size || !name_at || !value_at)
        return NULL;
    for (size_t i = 0; i < *count; i++) {
        const char *flag = *flags + i * *size, *name = pointer_at(flag + *name_at);
        if (name && strcmp(name, wanted) == 0)
            return pointer_at(flag + *value_at);
    }
    return NULL;
}
