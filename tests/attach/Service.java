import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** A service whose methods have frames of many kinds, and each only one caller. */
public class Service {
    static final LongUnaryOperator[] SHAPES = {Service::round, Service::square, Service::oval};
    static final RuntimeException THROWN = new RuntimeException();
    static final Object[] KEPT = new Object[1000];
    static long sink;

    static long leaf(long x) {
        for (int i = 0; i < 300; i++) x = x * 31 + (x >>> 7);
        return x;
    }

    static long descends(int depth, long x) {
        return depth == 0 ? leaf(x) : descends(depth - 1, x) + 1;
    }

    static long round(long x) { return x * 3; }
    static long square(long x) { return x * x; }
    static long oval(long x) { return x ^ 5; }

    static long dispatches(long x) {
        for (int i = 0; i < 60; i++) x = SHAPES[i % 3].applyAsLong(x);
        return x;
    }

    static long allocates(long x) {
        List<long[]> list = new ArrayList<>();
        for (int i = 0; i < 12; i++) list.add(new long[i]);
        KEPT[(int) (x & 511)] = list;
        return x + list.size();
    }

    static long fails(long x) {
        if ((x & 7) == 0) throw THROWN;
        return x;
    }

    static synchronized long catches(long x) {
        try {
            return fails(x) + System.nanoTime();
        } catch (RuntimeException thrown) {
            return x + 1;
        }
    }

    static long tiny(long a, long b, long c, long d, long e, long f, long g, long h) {
        return a + h;
    }

    static long interpreted(long x) {
        for (int i = 0; i < 8; i++) x = tiny(x, 1, 2, 3, 4, 5, 6, 7);
        return x;
    }

    static long step(long x) {
        return interpreted(catches(allocates(dispatches(descends(30, x)))));
    }

    static void serve(int rounds) {
        for (int i = 0; i < rounds; i++) sink = step(sink);
    }

    public static void main(String[] arguments) throws Exception {
        serve(20_000);
        System.out.println("ready");
        while (System.in.read() >= 0) {
            serve(Integer.parseInt(arguments[0]));
            System.out.println("done");
        }
    }
}

/** Both of its parts are inlined, and only the second has a safepoint under the serial collector. */
class Inlining {
    static long sink;

    static long loops(long x, int count) {
        for (int i = 0; i < count; i++) x = x * 31 + (x >>> 7);
        return x;
    }

    static long calls(long x) {
        return Service.oval(x);
    }

    static void both(int count) {
        sink = calls(loops(sink, count));
    }

    static long divides(long x, double by) {
        return (long) Math.sqrt(Math.sqrt(Math.sqrt(Math.sqrt(x / by / by / by / by / by))));
    }

    static void straight(int count) {
        for (int i = 0; i < count; i += 20) sink = calls(divides(sink >>> 1, 0.5 + i));
    }

    static void work(boolean isStraight, int count) {
        if (isStraight) straight(count);
        else both(count);
    }

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 30_000; i++) work(arguments.length > 0, 300);
        System.out.println("ready");
        while (System.in.read() >= 0) {
            work(arguments.length > 0, 100_000_000);
            System.out.println("done");
        }
    }
}
