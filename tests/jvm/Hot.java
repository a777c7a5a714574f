package demo;

/** Spends its time in mix(), which the JVM inlines into stir(), and that into churn(). */
public class Hot {
    static long mix(long x) {
        return ((((x * x + 1) * x + 2) * x + 3) * x + 4) * x + 5; // the hot line
    }

    static long stir(long x) {
        return mix(x) ^ 1; // calls mix
    }

    static long churn(long x, int[][] counts, String label) {
        for (int i = counts[0][0]; i > 0; i--)
            x = stir(x); // calls stir
        return x;
    }

    static long \ud835\udc9cbc(byte b, char c, double d, float f, short s, boolean z) {
        return b;
    }

    /** Says when it is warm. Then runs for args[0] milliseconds, or until it is sent a byte. */
    public static void main(String[] args) throws Exception {
        int[][] counts = {{1000}};
        long x = 1;
        for (int i = 0; i < 20000; i++)
            x = churn(x, counts, "") + \ud835\udc9cbc((byte) 1, 'c', 1, 1, (short) 1, true);
        System.out.println("warm");
        long end = System.nanoTime() + Long.parseLong(args[0]) * 1000000;
        while (System.nanoTime() < end && System.in.available() == 0)
            for (int i = 0; i < 1000; i++)
                x = churn(x, counts, "");
        System.out.println(x == 0 ? "zero" : "done");
    }
}
