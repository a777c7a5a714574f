# Spends its time in grind. With INTERRUPT set, it ends as Ctrl-C would end it.
def grind(x)
  i = 0
  x = (x * 31 + (i += 1)) & 0xffff while i < 2000
  x
end
RubyVM::YJIT.enable if ARGV == ["enable"]
x = 1
40_000.times { x = grind(x) }
puts x
$stdout.flush
if ENV["INTERRUPT"]
  trap("INT", "SYSTEM_DEFAULT")
  Process.kill("INT", Process.pid)
end
