import { sixty, thirty, Mixer } from './lib.mjs';
const mixer = new Mixer();
function caller(rounds) {
  let x = 1;
  for (let i = 0; i < rounds; i++) {
    x = sixty(x);
    x = thirty(x);
    x = mixer.ten(x);
  }
  return x;
}
caller(1000000);
