package demo;

/** Spends its time in mix(), which the JVM inlines into stir(), and that into churn(). */
public class Hot {
    // A loop, because C2 may keep no position inside straight arithmetic.
    static long mix(long x) {
        for (int i = 0; i < 100; i++) x = (x * x ^ i) * x + 1; // the hot line
        return x;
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

    /** Says when it is warm. Then runs args[0] rounds of about 2 ms, or until it is sent a byte. */
    public static void main(String[] args) throws Exception {
        int[][] counts = {{10}};
        long x = 1;
        for (int i = 0; i < 20000; i++)
            x = churn(x, counts, "") + \ud835\udc9cbc((byte) 1, 'c', 1, 1, (short) 1, true);
        System.out.println("warm");
        for (int left = Integer.parseInt(args[0]); left > 0 && System.in.available() == 0; left--)
            for (int i = 0; i < 1000; i++)
                x = churn(x, counts, "");
        System.out.println(x == 0 ? "zero" : "done");
    }
}
