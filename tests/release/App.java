public class App {
    static int parse(int x) {
        for (int i = 0; i < 100000; i++)
            x = x * 3 + i;
        return x;
    }

    public static void main(String[] arguments) {
        int sum = 0;
        for (int i = 0; i < 5000; i++)
            sum += parse(i);
        System.out.println(sum);
    }
}
