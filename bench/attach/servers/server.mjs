// Answers GET /N with the sum of the numbers below N. It prints its port.
import http from "node:http";

/** @type {(count: number) => number} */
function sumBelow(count) {
    return Array.from({ length: count }, (_, index) => index).reduce((sum, one) => sum + one, 0);
}

const server = http.createServer((request, response) => {
    response.end(String(sumBelow(Number(request.url?.slice(1)))));
});
server.listen(0, "127.0.0.1", () => {
    const address = /** @type {{port: number}} */ (server.address());
    console.log(`port ${address.port}`);
});
