#include "agents/v8/heap.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WORD 8
#define TAG 1u
#define WEAK_BIT 2u
#define ARRAY_LENGTH 8
#define ARRAY_DATA 16
#define LONGEST_ARRAY (16u << 20)
#define PAGE 4096u
#define STREAM_ALIGNMENT 16u
#define KIND_MASK 15u

/* Offsets, indexes and type numbers; negative if this V8 does not give one. */
static struct {
    bool is_known;
    int map_type, stream_type, code_type, function_type, script_type;
    int stream_header, deoptimization, positions, size, flags, code_start, baseline_kind;
    int function_index, inlinings_index, literals_index;
    int function_script, function_number;
    int script_name, line_ends, string_length, bytecode;
} layout;

static int constant(const char *name)
{
    char symbol[96];
    snprintf(symbol, sizeof symbol, "v8dbg_%s", name);
    const int *value = dlsym(RTLD_DEFAULT, symbol);
    return value ? *value : -1;
}

static int either_constant(const char *name, const char *older_name)
{
    int value = constant(name);
    return value < 0 ? constant(older_name) : value;
}

/* Fields that have no constant are placed by a neighbour that has. */
static void learn_code_layout(void)
{
    int wrapper = constant("class_Code__wrapper__Tagged_CodeWrapper_");
    layout.positions =
        wrapper < 0 ? constant("class_Code__source_position_table__ByteArray") : wrapper - WORD;
    layout.deoptimization = layout.positions - WORD;
    layout.stream_header = constant("class_InstructionStream__instruction_start__uintptr_t");
    layout.code_start = constant("class_Code__instruction_start__Address");
    layout.flags = constant("class_Code__flags__uint32_t");
    layout.size = constant("class_Code__instruction_size__int");
    if (wrapper < 0) { /* Node 20 */
        layout.code_start = layout.positions + 2 * WORD;
        layout.flags = layout.code_start + WORD;
        layout.size = layout.flags + WORD;
    }
}

static void learn_layout(void)
{
    learn_code_layout();
    layout.map_type = constant("class_Map__instance_type__uint16_t");
    layout.stream_type = constant("type_InstructionStream__INSTRUCTION_STREAM_TYPE");
    layout.code_type = constant("type_Code__CODE_TYPE");
    layout.function_type = constant("type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE");
    layout.script_type = constant("type_Script__SCRIPT_TYPE");
    layout.baseline_kind = constant("CodeKindBaseline");
    layout.function_index = either_constant("DeoptimizationDataWrappedSharedFunctionInfoIndex",
                                            "DeoptimizationDataSharedFunctionInfoIndex");
    layout.inlinings_index = constant("DeoptimizationDataInliningPositionsIndex");
    layout.literals_index = constant("DeoptimizationDataLiteralArrayIndex");
    layout.function_script =
        either_constant("class_SharedFunctionInfo__script__Tagged_HeapObject_",
                        "class_SharedFunctionInfo__script_or_debug_info__HeapObject");
    layout.function_number = constant("class_SharedFunctionInfo__flags__int") + 4;
    layout.script_name = constant("class_Script__name__Object");
    layout.line_ends = constant("class_Script__line_ends__Object");
    layout.string_length = constant("class_String__length__int32_t");
    layout.bytecode = constant("class_BytecodeArray__data__uintptr_t");
    layout.is_known = sizeof(void *) == WORD && constant("TaggedSize") == WORD &&
                      constant("SmiShiftSize") == 31 && layout.map_type > 0 &&
                      layout.stream_header > 0 && layout.function_number > 4;
}

bool heap_open(struct heap *heap)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, learn_layout);
    return pipe2(heap->pipe, O_CLOEXEC | O_NONBLOCK) == 0;
}

void heap_close(struct heap *heap)
{
    close(heap->pipe[0]);
    close(heap->pipe[1]);
}

/* Through a pipe, since a sandbox may kill a process that calls process_vm_readv(). */
static bool copy(struct heap *heap, void *to, uintptr_t from, size_t size)
{
    for (size_t done = 0; layout.is_known && done < size;) {
        long sent = syscall(SYS_write, heap->pipe[1], from + done, size - done);
        if (sent <= 0 || read(heap->pipe[0], (char *)to + done, (size_t)sent) != sent)
            return false;
        done += (size_t)sent;
    }
    return layout.is_known;
}

static uint64_t field(struct heap *heap, heap_object object, int offset, size_t size)
{
    union {
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } value;
    if (!(object & TAG) || offset < 0 ||
        !copy(heap, &value, (uintptr_t)(object - TAG) + (unsigned)offset, size))
        return 0;
    return size == 2 ? value.u16 : size == 4 ? value.u32 : value.u64;
}

static uint64_t word(struct heap *heap, heap_object object, int offset)
{
    return field(heap, object, offset, WORD);
}

static bool is_map_of(struct heap *heap, heap_object map, int type)
{
    return type > 0 && field(heap, map, layout.map_type, 2) == (unsigned)type;
}

static bool has_type(struct heap *heap, heap_object object, int type)
{
    return is_map_of(heap, word(heap, object, 0), type);
}

static size_t array_length(struct heap *heap, heap_object array)
{
    uint64_t length = word(heap, array, ARRAY_LENGTH);
    return (uint32_t)length || length >> 32 > LONGEST_ARRAY ? 0 : (size_t)(length >> 32);
}

heap_object heap_element(struct heap *heap, heap_object array, uint32_t index)
{
    return index < array_length(heap, array)
               ? word(heap, array, ARRAY_DATA + WORD * (int)index) & ~(uint64_t)WEAK_BIT
               : 0;
}

void *heap_copy_array(struct heap *heap, heap_object array, size_t element_size, size_t *count)
{
    *count = array_length(heap, array);
    void *elements = *count ? malloc(*count * element_size) : NULL;
    if (elements &&
        copy(heap, elements, (uintptr_t)(array - TAG) + ARRAY_DATA, *count * element_size))
        return elements;
    free(elements);
    *count = 0;
    return NULL;
}

/* The object that has the fields of the code at `start`. */
static heap_object code_holder(struct heap *heap, uintptr_t start)
{
    heap_object stream = start - (unsigned)layout.stream_header + TAG;
    if (!has_type(heap, stream, layout.stream_type))
        return 0;
    heap_object code = word(heap, stream, WORD);
    return has_type(heap, code, layout.code_type) && word(heap, code, layout.code_start) == start
               ? code
               : 0;
}

bool heap_read_optimised(struct heap *heap, uintptr_t start, struct optimised *code)
{
    heap_object holder = code_holder(heap, start);
    int above_baseline =
        (int)(field(heap, holder, layout.flags, 4) & KIND_MASK) - layout.baseline_kind;
    if (!holder || (above_baseline != 1 && above_baseline != 2))
        return false;
    heap_object data = word(heap, holder, layout.deoptimization);
    *code = (struct optimised){
        .start = start,
        .size = (uint32_t)field(heap, holder, layout.size, 4),
        .tier_mark = above_baseline == 1 ? '+' : '*',
        .function = heap_element(heap, data, (uint32_t)layout.function_index),
        .positions = word(heap, holder, layout.positions),
        .inlinings = heap_element(heap, data, (uint32_t)layout.inlinings_index),
        .literals = heap_element(heap, data, (uint32_t)layout.literals_index),
    };
    /* Newer releases put a wrapper around it. */
    if (!has_type(heap, code->function, layout.function_type))
        code->function = word(heap, code->function, WORD);
    return code->size;
}

bool heap_read_function(struct heap *heap, heap_object object, struct heap_function *function)
{
    if (!has_type(heap, object, layout.function_type))
        return false;
    function->script = word(heap, object, layout.function_script);
    uint32_t id =
        (uint32_t)heap_small_integer(word(heap, function->script, layout.line_ends + WORD));
    function->key = (uint64_t)id << 32 | field(heap, object, layout.function_number, 4);
    return has_type(heap, function->script, layout.script_type);
}

bool heap_read_script(struct heap *heap, heap_object object, struct heap_script *script)
{
    const unsigned last_string_type = 127;
    heap_object name = word(heap, object, layout.script_name);
    heap_object map = word(heap, name, 0);
    *script = (struct heap_script){
        .name_length = (uint32_t)field(heap, name, layout.string_length, 4),
        .first_line = heap_small_integer(word(heap, object, layout.script_name + WORD)),
        .first_column = heap_small_integer(word(heap, object, layout.script_name + 2 * WORD)),
        .line_ends = word(heap, object, layout.line_ends),
    };
    return map && field(heap, map, layout.map_type, 2) <= last_string_type && script->name_length;
}

uintptr_t heap_bytecode_array(uintptr_t bytecode)
{
    return layout.is_known && layout.bytecode > 0 ? bytecode - (unsigned)layout.bytecode : 0;
}

/* Most of the range has never been touched, and reading it would map pages. */
static bool is_resident(uintptr_t page, uintptr_t end, unsigned char *cache, uintptr_t *cached)
{
    const size_t page_size = (size_t)getpagesize();
    if (page - *cached >= PAGE * page_size) {
        *cached = page - page % page_size;
        size_t size = end - *cached < PAGE * page_size ? end - *cached : PAGE * page_size;
        if (mincore((void *)*cached, size, cache) != 0)
            *cached = 0;
    }
    return *cached && cache[(page - *cached) / page_size] & 1;
}

void heap_find_code(struct heap *heap, uintptr_t start, size_t size,
                    void (*found)(uintptr_t start, void *context), void *context)
{
    unsigned char residence[PAGE];
    uintptr_t cached = 0;
    uint64_t words[PAGE / WORD];
    heap_object stream_map = 0;
    for (uintptr_t page = start; page < start + size; page += PAGE) {
        if (!is_resident(page, start + size, residence, &cached) || !copy(heap, words, page, PAGE))
            continue;
        for (size_t i = 0; i < PAGE / WORD; i += STREAM_ALIGNMENT / WORD) {
            bool may_be_pointer = (words[i] & 7) == TAG && !(words[i] >> 56);
            if (!stream_map && may_be_pointer && is_map_of(heap, words[i], layout.stream_type))
                stream_map = words[i];
            if (stream_map && words[i] == stream_map)
                found(page + i * WORD + (unsigned)layout.stream_header, context);
        }
    }
}
