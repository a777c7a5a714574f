<?php
function churn(int $seed): int
{
    for ($i = 0; $i < 300000; $i++) $seed = ($seed * 69069 + $i) & 0xffffff;
    return $seed;
}

for ($round = 0, $seed = 1; $round < 500; $round++) $seed = churn($seed);
