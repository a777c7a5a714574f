// Answers GET /N with the sum of the numbers below N. It prints its port.
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;
import java.util.stream.LongStream;

public class Server {
    static long sumBelow(long count) {
        return LongStream.range(0, count).boxed().toList().stream().mapToLong(one -> one).sum();
    }

    static void answer(HttpExchange exchange) throws IOException {
        long count = Long.parseLong(exchange.getRequestURI().getPath().substring(1));
        byte[] body = Long.toString(sumBelow(count)).getBytes();
        exchange.sendResponseHeaders(200, body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }

    public static void main(String[] arguments) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", Server::answer);
        server.setExecutor(Executors.newFixedThreadPool(2));
        server.start();
        System.out.println("port " + server.getAddress().getPort());
    }
}
