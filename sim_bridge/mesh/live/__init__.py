"""The simulated robot in real time: its base, its laser, and a controller for when there is no Nav2."""
