// Spends its time in grind(). With INTERRUPT set, it ends as Ctrl-C would end it.
function grind(x) {
    for (let i = 0; i < 100000; i++) x = (x * 31 + i) | 0;
    return x;
}
let x = 1;
for (let i = 0; i < 800; i++) x = grind(x);
console.log(x);
if (process.env.INTERRUPT) process.kill(process.pid, "SIGINT");
