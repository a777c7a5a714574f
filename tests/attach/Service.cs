// A service for .NET. Each piece of work runs an old method, and one that is compiled for it.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;

static class Service {
    struct Deeper<T> {}

    static long sink;
    static Action next = Fresh<int>;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Old(int count) {
        for (int i = 0; i < count; i++) sink = sink * 31 + (sink >> 7);
    }

    static void Fresh<T>() {
        for (int i = 0; i < 40000000; i++) sink = sink * 33 + (sink >> 5);
        next = Fresh<Deeper<T>>;
    }

    static void Main() {
        Old(1);
        Console.WriteLine("ready");
        while (Console.ReadLine() != null) {
            // Code that is new to the process takes new blocks of stubs.
            sink += Regex.Matches("a1b2", @"[a-z]\d", RegexOptions.Compiled).Cast<Match>().Sum(one => one.Index);
            next();
            Old(40000000);
            Console.WriteLine("done");
        }
    }
}
