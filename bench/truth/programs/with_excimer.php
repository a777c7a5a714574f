<?php
// Runs costs.php under Excimer, and writes folded stacks.
$profiler = new ExcimerProfiler();
$profiler->setEventType($argv[1] === 'wall' ? EXCIMER_REAL : EXCIMER_CPU);
$profiler->setPeriod(0.001);
$profiler->start();
require __DIR__ . '/costs.php';
$profiler->stop();
file_put_contents('peer.folded', $profiler->getLog()->formatCollapsed());
