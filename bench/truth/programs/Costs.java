// Known costs for Java. ../plan.py describes the arguments and the output.
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;

public class Costs {
    static final byte[] buffer = new byte[4096];
    static FileInputStream random;
    static int state = 1;

    static int spin(int x, int count) {
        for (int i = 0; i < count; i++) x = (x ^ (x >>> 15)) * 40503 + i;
        return x;
    }

    static int cost_major(int x, int count) {
        for (int i = 0; i < count; i++) x = (x ^ (x >>> 13)) * 40505 + i;
        return x;
    }

    static int cost_minor(int x, int count) {
        for (int i = 0; i < count; i++) x = (x ^ (x >>> 11)) * 40507 + i;
        return x;
    }

    static void inlining(int major, int minor) {
        int x = state;
        for (int i = 0; i < 10000; i++) x = cost_minor(cost_major(x, major), minor);
        state = x;
    }

    static int descend(int depth) {
        return depth > 0 ? descend(depth - 1) * 3 ^ depth : spin(state, 5000000);
    }

    static void cost_deep() {
        state = descend(100);
    }

    static void cost_seldom() {
        state = spin(state, 10000000);
    }

    static void cost_syscalls() throws IOException {
        for (int i = 0; i < 500; i++) state += random.read(buffer);
    }

    static void cost_waiting() {
        LockSupport.parkNanos(23000000);
    }

    static void step(String name) throws IOException {
        switch (name) {
            case "major" -> inlining(500, 0);
            case "minor" -> inlining(0, 500);
            case "deep" -> cost_deep();
            case "seldom" -> cost_seldom();
            case "syscalls" -> cost_syscalls();
            case "waiting" -> cost_waiting();
            default -> throw new IllegalArgumentException(name);
        }
    }

    static long now(boolean wall) {
        return wall ? System.nanoTime() : ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    public static void main(String[] arguments) throws IOException {
        random = new FileInputStream("/dev/urandom");
        boolean wall = arguments[0].equals("wall");
        for (int i = 1; i < arguments.length; i++) {
            String[] block = arguments[i].split(":");
            if (block[0].equals("gate")) {
                System.out.println("at " + block[1]);
                while (!new File(block[1]).exists()) LockSupport.parkNanos(10000000);
                continue;
            }
            long length = Long.parseLong(block[1]), start = now(wall), spent = 0;
            for (; spent < length; spent = now(wall) - start) step(block[0]);
            System.out.println("spent " + block[0] + " " + spent);
        }
    }
}
