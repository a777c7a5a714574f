// Computes until the recording of this run has grown to a size.
// Usage: node busy.js RECORDING BYTES
const fs = require('fs');

const [recording, bytes] = process.argv.slice(2);

function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

function makeTree(depth) {
  return depth ? { left: makeTree(depth - 1), right: makeTree(depth - 1) } : {};
}

function countNodes(tree) {
  return tree.left ? 1 + countNodes(tree.left) + countNodes(tree.right) : 1;
}

function sortWords(count) {
  const words = Array.from({ length: count }, (_, i) => ((i * 7919) % count).toString(36));
  return words.sort((a, b) => (a < b ? -1 : 1)).filter((word) => /^[a-f]+\d$/.test(word)).length;
}

let total = 0;
while (fs.statSync(recording).size < Number(bytes)) {
  total += fibonacci(27) + countNodes(makeTree(14)) + sortWords(5000);
}
console.log(total);
