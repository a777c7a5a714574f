import java.io.InputStream;
import java.lang.invoke.MethodHandles;

/** Has a method compiled, leaves it unused for a while, and has it unloaded. Prints when. */
public class Unload {
    static class Doomed implements Runnable {
        static volatile int sink;

        @Override
        public void run() {
            sink++;
        }
    }

    static void use(byte[] bytes) throws Exception {
        Class<?> made = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
        Runnable doomed = (Runnable) made.getDeclaredConstructor().newInstance();
        for (int i = 0; i < 1000; i++)
            doomed.run();
    }

    public static void main(String[] arguments) throws Exception {
        try (InputStream in = Unload.class.getResourceAsStream("Unload$Doomed.class")) {
            use(in.readAllBytes());
        }
        Thread.sleep(500);
        long before = System.nanoTime();
        System.gc();
        Thread.sleep(500);
        System.out.println(before);
    }
}
