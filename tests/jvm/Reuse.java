import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;

/** Has the JVM free methods and make others in their place, by unloading or by redefining. */
public class Reuse {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    static class Loader extends ClassLoader {
        Class<?> define(String bytes) {
            return defineClass(null, bytes.getBytes(StandardCharsets.ISO_8859_1), 0, bytes.length());
        }
    }

    /** Each class runs in a thread of its own name. */
    static void unload(byte[] bytes) throws Exception {
        for (int i = 100; i < 140; i++) {
            String name = "Chain" + i;
            String renamed = new String(bytes, StandardCharsets.ISO_8859_1).replace("Chain000", name);
            Thread thread = new Thread(
                (Runnable) new Loader().define(renamed).getConstructors()[0].newInstance(), name);
            thread.start();
            thread.join();
            thread = null;
            System.gc();
        }
    }

    static void redefine(byte[] bytes) throws Exception {
        for (int i = 0; i < 40; i++) {
            if (i % 2 == 0)
                instrumentation.redefineClasses(new ClassDefinition(Chain000.class, bytes));
            else
                instrumentation.retransformClasses(Chain000.class);
            Thread thread = new Thread(new Chain000(), "Chain000");
            thread.start();
            thread.join();
            System.gc();
        }
    }

    public static void main(String[] arguments) throws Exception {
        byte[] bytes = Reuse.class.getResourceAsStream("Reuse$Chain000.class").readAllBytes();
        if (instrumentation == null)
            unload(bytes);
        else
            redefine(bytes);
    }

    public static class Chain000 implements Runnable {
        public void run() { first(); }
        void first() { second(); }
        void second() { third(); }
        void third() { for (int i = 0; i < 600_000; i++) continue; }
    }
}
