<?php
// Known costs for PHP. ../plan.py describes the arguments and the output.

function spin(int $x, int $count): int
{
    for ($i = 0; $i < $count; $i++) $x = (($x ^ ($x >> 15)) * 40503 + $i) & 0xffffff;
    return $x;
}

function cost_major(int $x, int $count): int
{
    for ($i = 0; $i < $count; $i++) $x = (($x ^ ($x >> 13)) * 40505 + $i) & 0xffffff;
    return $x;
}

function cost_minor(int $x, int $count): int
{
    for ($i = 0; $i < $count; $i++) $x = (($x ^ ($x >> 11)) * 40507 + $i) & 0xffffff;
    return $x;
}

function inlining(int $major, int $minor): int
{
    for ($i = 0, $x = 1; $i < 1000; $i++) $x = cost_minor(cost_major($x, $major), $minor);
    return $x;
}

function descend(int $depth): int
{
    return $depth ? descend($depth - 1) + 1 : spin(1, 2000000);
}

function cost_deep(): int
{
    return descend(100) + 1;
}

function cost_seldom(): int
{
    return spin(1, 4000000) + 1;
}

function cost_syscalls(): void
{
    $random = fopen('/dev/urandom', 'r');
    for ($i = 0; $i < 250; $i++) fread($random, 8192);
}

function cost_waiting(): void
{
    usleep(23000);
}

function now(string $clock): int
{
    if ($clock === 'wall') return hrtime(true);
    $used = getrusage();
    return ($used['ru_utime.tv_sec'] + $used['ru_stime.tv_sec']) * 1000000000
        + ($used['ru_utime.tv_usec'] + $used['ru_stime.tv_usec']) * 1000;
}

foreach (array_slice($argv, 2) as $block) {
    [$name, $length] = explode(':', $block);
    $start = now($argv[1]);
    for ($spent = 0; $spent < (int)$length; $spent = now($argv[1]) - $start) {
        match ($name) {
            'major' => inlining(2000, 0),
            'minor' => inlining(0, 2000),
            'deep' => cost_deep(),
            'seldom' => cost_seldom(),
            'syscalls' => cost_syscalls(),
            'waiting' => cost_waiting(),
        };
    }
    echo "spent $name $spent\n";
}
