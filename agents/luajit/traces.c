/* A Lua module that logs LuaJIT's traces. The collector has the luajit command load it. */
#include <errno.h>
#include <jitwriter.h>
#include <pthread.h>
#include <stdint.h>

/* What this needs of Lua 5.1's C interface, which the host provides. */
typedef struct lua_State lua_State;
int luaL_loadbuffer(lua_State *lua, const char *text, size_t size, const char *name);
int lua_pcall(lua_State *lua, int arguments, int results, int handler);
void lua_pushcclosure(lua_State *lua, int (*function)(lua_State *), int upvalues);
const char *lua_tolstring(lua_State *lua, int index, size_t *size);
ptrdiff_t lua_tointeger(lua_State *lua, int index);

/*
 * It uses no global once the program runs, and loads no module where the program could see it.
 * LuaJIT would print a handler's error. A trace stops once its code is whole, before that runs.
 */
static const char listener[] =
    "local log, pcall, place = ..., pcall\n"
    "local util = package.loaded['jit.util'] or package.preload['jit.util']('jit.util')\n"
    "local function hear(event, trace, func, pc)\n"
    "  if event == 'start' then\n"
    "    place = util.funcinfo(func, pc).loc\n"
    "  elseif event == 'stop' then\n"
    "    local code, address = util.tracemc(trace)\n"
    "    log('TRACE_' .. trace .. '::' .. (place or '?'), address, #code)\n"
    "  end\n"
    "end\n"
    "jit.attach(function(...) pcall(hear, ...) end, 'trace')\n";

static jitwriter *writer;

static void open_writer(void)
{
    jitwriter_open(&writer, NULL);
}

static int log_trace(lua_State *lua)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int before = errno;
    pthread_once(&once, open_writer);
    jitwriter_add(writer, lua_tolstring(lua, 1, NULL), (const void *)lua_tointeger(lua, 2),
                  (size_t)lua_tointeger(lua, 3));
    errno = before;
    return 0;
}

__attribute__((visibility("default"))) int jitdump_attach(lua_State *lua);

int jitdump_attach(lua_State *lua)
{
    if (luaL_loadbuffer(lua, listener, sizeof listener - 1, "=jitdump") == 0) {
        lua_pushcclosure(lua, log_trace, 0);
        lua_pcall(lua, 1, 0, 0);
    }
    return 0;
}
