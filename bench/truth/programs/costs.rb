# Known costs for Ruby. ../plan.py describes the arguments and the output.
RANDOM = File.open("/dev/urandom")

def mix(x, i) = ((x ^ (x >> 15)) * 40503 + i) & 0xffffff

def spin(count)
  x = i = 0
  x = mix(x, i += 1) while i < count
  x
end

def descend(depth) = depth > 0 ? descend(depth - 1) + 1 : spin(300_000)

def cost_deep = descend(100)

def cost_seldom = spin(600_000)

def cost_syscalls = 500.times { RANDOM.sysread(4096) }

def cost_waiting = sleep(0.023)

clock = ARGV.shift == "wall" ? Process::CLOCK_MONOTONIC : Process::CLOCK_THREAD_CPUTIME_ID
ARGV.each do |block|
  name, length = block.split(":")
  start = Process.clock_gettime(clock, :nanosecond)
  while (spent = Process.clock_gettime(clock, :nanosecond) - start) < length.to_i
    send("cost_#{name}")
  end
  puts "spent #{name} #{spent}"
end
