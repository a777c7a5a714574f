-- Known costs for LuaJIT. ../plan.py describes the arguments and the output.
local ffi = require("ffi")
ffi.cdef("int clock_gettime(int clock, long *time); int usleep(unsigned microseconds);")
local random = assert(io.open("/dev/urandom"))

local function spin(x, count)
    for i = 1, count do x = bit.tobit(bit.bxor(x, bit.rshift(x, 15)) * 405 + i) end
    return x
end

local function descend(depth)
    return (depth > 0 and descend(depth - 1) or spin(1, 2000000)) + 1
end

-- Each adds to its callee's result, because a tail call would leave no frame.
local function cost_deep() return descend(100) + 1 end

local function cost_seldom() return spin(1, 4000000) + 1 end

local function cost_syscalls()
    for _ = 1, 500 do random:read(4096) end
end

local function cost_waiting() return ffi.C.usleep(23000) + 1 end

local function now()
    local wall_clock, thread_clock = 1, 3
    local time = ffi.new("long[2]")
    ffi.C.clock_gettime(arg[1] == "wall" and wall_clock or thread_clock, time)
    return tonumber(time[0]) * 1e9 + tonumber(time[1])
end

for i = 2, #arg do
    local name, length = arg[i]:match("(%a+):(%d+)")
    local start, spent = now(), 0
    while spent < tonumber(length) do
        if name == "deep" then cost_deep()
        elseif name == "seldom" then cost_seldom()
        elseif name == "syscalls" then cost_syscalls()
        else cost_waiting() end
        spent = now() - start
    end
    print(("spent %s %.0f"):format(name, spent))
end
