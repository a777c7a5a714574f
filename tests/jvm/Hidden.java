import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;

/** Makes lambdas and other hidden classes hot, in an order that any argument reverses. */
public class Hidden {
    static long sink;

    static int twice(int x) { return 2 * x; }
    static int twice(String x) { return 2 * x.length(); }

    static void heat(IntUnaryOperator f) {
        for (int i = 0; i < 20000; i++) sink += f.applyAsInt(i);
    }

    static <T> void heat(Function<T, Integer> f, T x) {
        for (int i = 0; i < 20000; i++) sink += f.apply(x);
    }

    public static class Template implements IntUnaryOperator {
        public int applyAsInt(int x) { return x + 77; }
    }

    /** The two classes differ in one byte of their code, and not in their constants. */
    static IntUnaryOperator define(int addend) throws Exception {
        byte[] bytes = Hidden.class.getResourceAsStream("Hidden$Template.class").readAllBytes();
        for (int i = 1; i < bytes.length; i++)
            if (bytes[i - 1] == 0x10 && bytes[i] == 77 && bytes[i + 1] == 0x60) bytes[i] = (byte) addend;
        return (IntUnaryOperator) MethodHandles.lookup().defineHiddenClass(bytes, true)
            .lookupClass().getConstructor().newInstance();
    }

    static void step(int number) throws Exception {
        switch (number) {
            case 0 -> heat(x -> x + 1);
            case 1 -> heat(x -> x + number);
            case 2 -> heat((Function<Integer, Integer>) Hidden::twice, 1);
            case 3 -> heat((Function<String, Integer> & Serializable) Hidden::twice, "a");
            default -> heat(define(number));
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 6; i++) step(args.length == 0 ? i : 5 - i);
    }
}
