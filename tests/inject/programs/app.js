function churn(seed) {
  for (let i = 0; i < 300000; i++) seed = (Math.imul(seed, 69069) + i) | 0;
  return seed;
}

function drive() {
  let seed = 1;
  for (let round = 0; round < 700; round++) seed = churn(seed);
  return seed;
}

drive();
