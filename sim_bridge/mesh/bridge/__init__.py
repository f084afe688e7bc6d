"""The ways in which the bridge node plays a robot: in lockstep, or in real time with or without Nav2."""
