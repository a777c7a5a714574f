import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import java.util.zip.Deflater;

/** Methods that are called seldom and cost much. It prints the CPU time that each really took. */
public class Costs {
    static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();
    static final Map<String, Long> SPENT = new TreeMap<>();
    static final int DEPTH = 300;
    static long sink;

    static long kernel(long x) {
        for (int i = 0; i < 20_000; i++)
            x = x * 31 + (x >>> 7);
        return x;
    }

    static long callsCompiled(long x) {
        for (int i = 0; i < 1000; i++)
            x = kernel(x);
        return x;
    }

    static long callsNative(long x) {
        byte[] text = "a sentence that is said again and again ".repeat(20_000).getBytes();
        for (int i = 0; i < 6; i++) {
            Deflater deflater = new Deflater();
            deflater.setInput(text);
            deflater.finish();
            x += deflater.deflate(new byte[1 << 16]);
            deflater.end();
        }
        return x;
    }

    static long loops(long x) {
        for (int i = 0; i < 1_000_000; i++)
            x = x * 31 + (x >>> 7);
        return x;
    }

    static long tiny(long x) {
        return x + 1;
    }

    static long callsTiny(long x) {
        for (int i = 0; i < 500_000; i++)
            x = tiny(x);
        return x;
    }

    static long callsMath(long x) {
        for (int i = 0; i < 300_000; i++)
            x += (long) (10 * Math.sin(i));
        return x;
    }

    static long descends(int depth, long x) {
        return depth == 0 ? callsCompiled(x) : descends(depth - 1, x) + 1;
    }

    static void time(String name, LongUnaryOperator method) {
        long start = CLOCK.getCurrentThreadCpuTime();
        sink = method.applyAsLong(sink);
        SPENT.merge(name, CLOCK.getCurrentThreadCpuTime() - start, Long::sum);
    }

    public static void main(String[] arguments) {
        for (int round = Integer.parseInt(arguments[0]); round > 0; round--) {
            time("Costs.callsNative(long)", Costs::callsNative);
            time("Costs.loops(long)", Costs::loops);
            time("Costs.callsTiny(long)", Costs::callsTiny);
            time("Costs.callsMath(long)", Costs::callsMath);
            time("Costs.descends(int, long)", x -> descends(DEPTH, x));
        }
        SPENT.forEach((name, time) -> System.out.println(time + " " + name));
    }
}
