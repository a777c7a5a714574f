-- Spends its time in grind's loop. With INTERRUPT set, it ends as Ctrl-C would end it.
local function grind(x)
    for i = 1, 100000 do x = (x * 31 + i) % 65536 end
    return x
end
local x = 1
for _ = 1, 200 do x = grind(x) end
print(x)
io.flush()
if os.getenv("INTERRUPT") then io.popen("kill -INT $PPID"):close() end
