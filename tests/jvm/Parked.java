/** Virtual threads that load a class, and are put aside in the middle of interpreted methods. */
public class Parked {
    static class Late {
        static void inner() {
            for (int i = 0; i < 20_000; i++)
                continue;
        }
    }

    static void outer() {
        for (int i = 0; i < 40; i++) {
            Thread.yield();
            Late.inner();
        }
    }

    public static void main(String[] arguments) throws Exception {
        Thread[] threads = new Thread[40];
        for (int i = 0; i < threads.length; i++)
            threads[i] = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
                             .invoke(null, (Runnable) Parked::outer);
        for (Thread thread : threads)
            thread.join();
    }
}
