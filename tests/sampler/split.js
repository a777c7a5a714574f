// Three functions that run the same loop, and take about 60%, 30% and 10% of the time.
function sixty(x, n) { for (let i = 0; i < 6 * n; i++) x = Math.imul(x, x) + i | 0; return x; }
function thirty(x, n) { for (let i = 0; i < 3 * n; i++) x = Math.imul(x, x) + i | 0; return x; }
function ten(x, n) { for (let i = 0; i < 1 * n; i++) x = Math.imul(x, x) + i | 0; return x; }

// Called through an array, so that they are not inlined.
const parts = [sixty, thirty, ten];
const rounds = Number(process.argv[2]);
const step = Number(process.argv[3] ?? 2000);
let x = 1;
for (let round = 0; round < rounds; round++) {
    // Rounds of one length could fall into step with the sampling.
    const length = step * (round % 100);
    for (const part of parts) x = part(x, length);
    if (round === 100) console.log("warm");
}
