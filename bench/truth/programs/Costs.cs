// Known costs for .NET and Mono. ../plan.py describes the arguments and the output.
using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static class Costs
{
    const int WallClock = 1, ThreadClock = 3;
    static readonly byte[] buffer = new byte[4096];
    static readonly FileStream random =
        new FileStream("/dev/urandom", FileMode.Open, FileAccess.Read, FileShare.ReadWrite, 1);
    static uint state = 1;

    static uint spin(uint x, uint count)
    {
        for (uint i = 0; i < count; i++) x = (x ^ (x >> 15)) * 40503 + i;
        return x;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static uint cost_major(uint x, uint count)
    {
        for (uint i = 0; i < count; i++) x = (x ^ (x >> 13)) * 40505 + i;
        return x;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static uint cost_minor(uint x, uint count)
    {
        for (uint i = 0; i < count; i++) x = (x ^ (x >> 11)) * 40507 + i;
        return x;
    }

    static void inlining(uint major, uint minor)
    {
        uint x = state;
        for (int i = 0; i < 10000; i++) x = cost_minor(cost_major(x, major), minor);
        state = x;
    }

    static uint descend(uint depth) => depth > 0 ? descend(depth - 1) * 3 ^ depth : spin(state, 5000000);

    // These four stay out of line, so that each column of the table shows one fault.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void cost_deep() => state = descend(100);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void cost_seldom() => state = spin(state, 10000000);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void cost_syscalls()
    {
        for (int i = 0; i < 500; i++) state += (uint)random.Read(buffer, 0, buffer.Length);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void cost_waiting()
    {
        Thread.Sleep(23);
        state++;
    }

    static void Step(string name)
    {
        switch (name)
        {
            case "major": inlining(500, 0); break;
            case "minor": inlining(0, 500); break;
            case "deep": cost_deep(); break;
            case "seldom": cost_seldom(); break;
            case "syscalls": cost_syscalls(); break;
            case "waiting": cost_waiting(); break;
            default: throw new ArgumentException(name);
        }
    }

    [DllImport("libc")]
    static extern int clock_gettime(int clock, [Out] long[] time);

    static long Now(int clock)
    {
        var time = new long[2];
        clock_gettime(clock, time);
        return time[0] * 1000000000 + time[1];
    }

    static void Main(string[] arguments)
    {
        int clock = arguments[0] == "wall" ? WallClock : ThreadClock;
        for (int i = 1; i < arguments.Length; i++)
        {
            string[] block = arguments[i].Split(':');
            if (block[0] == "gate")
            {
                Console.WriteLine("at " + block[1]);
                while (!File.Exists(block[1])) Thread.Sleep(10);
                continue;
            }
            long length = long.Parse(block[1]), start = Now(clock), spent = 0;
            for (; spent < length; spent = Now(clock) - start) Step(block[0]);
            Console.WriteLine("spent " + block[0] + " " + spent);
        }
    }
}
