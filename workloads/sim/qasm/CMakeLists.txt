# The OpenQASM front end.
