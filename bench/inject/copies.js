// Runs the TypeScript compiler several times in one process, compiled afresh each time.
// Usage: node copies.js COUNT TSC_JS ARGUMENT...
const fs = require('fs');
const path = require('path');
const vm = require('vm');

const [count, filename] = process.argv.splice(2, 2);
const source = fs.readFileSync(filename, 'utf8');
process.exit = () => {};

for (let copy = 0; copy < Number(count); copy++) {
  // V8 would reuse the code of a source that it has seen before.
  const names = ['require', 'module', '__filename', '__dirname'];
  const compiler = vm.compileFunction(`${source}\n// ${copy}`, names, { filename });
  compiler(require, module, filename, path.dirname(filename));
}
