// Three functions that run the same loop, and take about 60%, 30% and 10% of the time.
function sixty(x) { for (let i = 0; i < 600000; i++) x = Math.imul(x, x) + i | 0; return x; }
function thirty(x) { for (let i = 0; i < 300000; i++) x = Math.imul(x, x) + i | 0; return x; }
function ten(x) { for (let i = 0; i < 100000; i++) x = Math.imul(x, x) + i | 0; return x; }

// Called through an array, so that they are not inlined.
const parts = [sixty, thirty, ten];
const rounds = Number(process.argv[2]);
let x = 1;
for (let round = 0; round < rounds; round++) {
    for (const part of parts) x = part(x);
    if (round === 100) console.log("warm");
}
