%% Known costs for Erlang. ../plan.py describes the arguments and the output.
-module(costs).
-export([main/1]).

spin(X, 0) -> X;
spin(X, Count) -> spin(((X bxor (X bsr 15)) * 40503 + Count) band 16#ffffff, Count - 1).

descend(0) -> spin(1, 2000000);
descend(Depth) -> descend(Depth - 1) + 1.

%% Each adds to its callee's result, because a tail call would leave no frame.
cost_deep() -> descend(100) + 1.

cost_seldom() -> spin(1, 4000000) + 1.

%% This asks the kernel on the scheduler's own thread, where a file would be read on another.
cost_syscalls(0) -> ok;
cost_syscalls(Count) -> statistics(runtime), cost_syscalls(Count - 1).

cost_waiting() -> receive after 23 -> ok end.

step("deep") -> cost_deep();
step("seldom") -> cost_seldom();
step("syscalls") -> cost_syscalls(5000);
step("waiting") -> cost_waiting().

%% Erlang has no clock for one thread, but the others are idle.
read_clock("wall") -> erlang:monotonic_time(nanosecond);
read_clock("cpu") -> element(1, statistics(runtime)) * 1000000.

repeat(Name, Clock, Start, Length) ->
    step(Name),
    case read_clock(Clock) - Start of
        Spent when Spent < Length -> repeat(Name, Clock, Start, Length);
        Spent -> Spent
    end.

main([Clock | Blocks]) ->
    [begin
         [Name, Length] = string:split(Block, ":"),
         Spent = repeat(Name, Clock, read_clock(Clock), list_to_integer(Length)),
         io:format("spent ~s ~b~n", [Name, Spent])
     end || Block <- Blocks],
    halt().
