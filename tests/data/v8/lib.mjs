// Each function has a multiplier of its own, which shows where its machine code lies.
export function sixty(x) {
  for (let i = 0; i < 600; i++) x = (Math.imul(x, 0x60606061) + 1) | 0;
  return x;
}
export const thirty = x => {
  for (let i = 0; i < 300; i++) x = (Math.imul(x, 0x30303031) + 3) | 0;
  return x;
};
export class Mixer {
  ten(x) {
    for (let i = 0; i < 100; i++) x = (Math.imul(x, 0x10101011) + 5) | 0;
    return x;
  }
}
