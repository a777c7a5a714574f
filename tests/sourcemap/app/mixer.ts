/*
 * The types take up the lines that main.ts has code on, and leave no trace in the output.
 */
export interface Settings {
  a?: number;
  b?: number;
  c?: number;
  d?: number;
  e?: number;
  f?: number;
  g?: number;
  h?: number;
  i?: number;
  j?: number;
  k?: number;
  l?: number;
  m?: number;
  n?: number;
  o?: number;
  p?: number;
  q?: number;
  r?: number;
  s?: number;
  t?: number;
  u?: number;
  v?: number;
}

export class Mixer {
  private readonly modulus: number;

  constructor(modulus: number) {
    this.modulus = modulus;
  }

  scramble(value: number, salt: number): number {
    const product: number = Math.imul(value, 48271) + salt | 0;
    return product % this.modulus;
  } // the end of scramble
}
