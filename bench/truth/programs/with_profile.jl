# Runs costs.jl under Julia's Profile, and writes folded stacks.
using Profile

@profile include("costs.jl")
samples, frames = Profile.retrieve(include_meta = false)
open("peer.folded", "w") do folded
    names = Symbol[]
    for address in samples
        if address != 0
            append!(names, frame.func for frame in frames[address])
        elseif !isempty(names)
            println(folded, join(reverse(names), ';'), " 1")
            empty!(names)
        end
    end
end
