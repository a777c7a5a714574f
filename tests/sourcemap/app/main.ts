// No two of these files have a function's code on the same line, so a line tells its function.
import { Mixer } from './mixer.js';

interface Plan {
  rounds: number;
  length: number;
}

function drive(mixer: Mixer, count: number): number {
  let value: number = 1;
  for (let i = 0; i < count; i++)
    value = fold(mixer.scramble(value, i));
  return value;
}

type Folder = (value: number) => number;

const fold: Folder = (value: number): number => {
  const high = ('é😀'.length + (value >>> 3)) % 8191;
  return high + (value & 1023) % 17;
};

const plan: Plan = { rounds: 400, length: 50000 };
const mixer = new Mixer(999983);
for (let round = 0; round < plan.rounds; round++) drive(mixer, plan.length + round);
