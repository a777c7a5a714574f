// Spends its time in grind(). With INTERRUPT set, it ends as Ctrl-C would end it.
using System;
using System.Runtime.InteropServices;

class Hot {
    [DllImport("libc")] static extern int raise(int signal);

    static int grind(int x) {
        for (int i = 0; i < 100000; i++) x = x * x + i;
        return x;
    }

    static void Main() {
        int x = 1;
        for (int i = 0; i < 2000; i++) x = grind(x);
        Console.WriteLine(x);
        if (Environment.GetEnvironmentVariable("INTERRUPT") != null) raise(2);
    }
}
