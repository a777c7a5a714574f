# Known costs for Julia. ../plan.py describes the arguments and the output.
const state = Ref{UInt32}(1)
const buffer = zeros(UInt8, 4096)
const random = Base.Filesystem.open("/dev/urandom", Base.Filesystem.JL_O_RDONLY)

@noinline function spin(x::UInt32, count::Int)::UInt32
    for i in 1:count
        x = xor(x, x >> 15) * 0x00009e37 + i % UInt32
    end
    x
end

@inline function cost_major(x::UInt32, count::Int)::UInt32
    for i in 1:count
        x = xor(x, x >> 13) * 0x00009e39 + i % UInt32
    end
    x
end

@inline function cost_minor(x::UInt32, count::Int)::UInt32
    for i in 1:count
        x = xor(x, x >> 11) * 0x00009e3b + i % UInt32
    end
    x
end

@noinline function inlining(major::Int, minor::Int)
    x = state[]
    for _ in 1:10000
        x = cost_minor(cost_major(x, major), minor)
    end
    state[] = x
end

@noinline descend(depth::Int)::UInt32 =
    depth > 0 ? xor(descend(depth - 1) * 0x03, depth % UInt32) : spin(state[], 5000000)

@noinline cost_deep() = state[] = descend(100)

@noinline cost_seldom() = state[] = spin(state[], 10000000)

@noinline function cost_syscalls()
    for _ in 1:500
        unsafe_read(random, pointer(buffer), UInt(length(buffer)))
    end
end

@noinline function cost_waiting()
    sleep(0.023)
    state[] += 0x01
end

function now(clock::Int)::Int
    time = Ref((0, 0))
    ccall(:clock_gettime, Cint, (Cint, Ref{Tuple{Int,Int}}), clock, time)
    time[][1] * 1000000000 + time[][2]
end

# Direct calls, so that all is compiled before the first clock is read.
function step(name::AbstractString)
    name == "major" ? inlining(500, 0) :
    name == "minor" ? inlining(0, 500) :
    name == "deep" ? cost_deep() :
    name == "seldom" ? cost_seldom() :
    name == "syscalls" ? cost_syscalls() :
    name == "waiting" ? cost_waiting() : error(name)
    nothing
end

function main()
    wall_clock, thread_clock = 1, 3
    clock = ARGS[1] == "wall" ? wall_clock : thread_clock
    for block in ARGS[2:end]
        name, length = split(block, ':')
        start = now(clock)
        while (spent = now(clock) - start) < parse(Int, length)
            step(name)
        end
        println("spent ", name, " ", spent)
    end
end

main()
