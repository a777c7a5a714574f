-module(app).
-export([main/0]).

churn(0, Seed) -> Seed;
churn(Left, Seed) -> churn(Left - 1, (Seed * 69069 + Left) band 16#ffffff).

drive() -> churn(100000000, 1) + 1.

main() -> drive(), halt().
