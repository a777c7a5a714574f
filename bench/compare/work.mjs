// Three jobs of known cost. The arguments are how often `tokenise` does its work, which is all in
// builtins, and the number of rounds.
const [repeats = 1, rounds = 200] = process.argv.slice(2).map(Number);
const text = Array.from({ length: 4000 }, (_, i) => `word${(i * 7919) % 1000}`).join(" ");

/** @returns {number} */
function tokenise() {
    let count = 0;
    for (let i = 0; i < repeats; i++) count += text.split(" ").sort().length;
    return count;
}

/** @param {number} seed @returns {number} */
function checksum(seed) {
    for (let i = 0; i < 700000; i++) seed = (Math.imul(seed, 31) + i) | 0;
    return seed;
}

/** @param {number} seed @returns {number} */
function simulate(seed) {
    for (let i = 0; i < 60000; i++) seed = Math.sqrt(seed * seed + i) % 1000;
    return seed;
}

let result = 0;
for (let round = 0; round < rounds; round++) result += tokenise() + checksum(round) + simulate(round);
console.log(result);
